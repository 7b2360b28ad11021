extends Node
## Shows a spectator the view from behind a player. `ui_accept` goes on to the next player.

## It has chosen the player of this id by itself.
signal switched(id: int)

const FollowCamera := preload("../player/follow_camera.gd")
const Roster := preload("roster.gd")

## The spectator.
var peer := 0
## The id of the player to watch. The view stays with it through a respawn.
var watched := 0

var _roster: Roster
## The camera's parent. It is a child of the watched player, and is freed with that.
var _mount: Node3D


func _init(spectator: int, roster: Roster) -> void:
	peer = spectator
	_roster = roster


func _exit_tree() -> void:
	_unmount()


func _process(_delta: float) -> void:
	if _roster.player_of(watched) == null:
		_switch()
	var player := _roster.player_of(watched)
	if player == null:
		return
	if not is_instance_valid(_mount) or _mount.get_parent() != player:
		_mount_on(player)
	if _roster.player_of(peer) == null and _is_viewing_through_a_player():
		_mount.get_child(0).make_current()
	var drawn := player.render_data
	_mount.global_transform = Transform3D(
		drawn.look_rotation, drawn.target_position + player.up_direction * player.height
	)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_accept"):
		_switch()


func _switch() -> void:
	var ids := _roster.players().map(Roster.id_of)
	if not ids.is_empty():
		ids.sort()
		switched.emit(ids[(ids.find(watched) + 1) % ids.size()])


## A player's scene may have a camera that makes itself current as it is spawned.
func _is_viewing_through_a_player() -> bool:
	var camera := get_viewport().get_camera_3d()
	var holds := func(player: Node) -> bool: return player.is_ancestor_of(camera)
	return camera and camera.get_parent() != _mount and _roster.players().any(holds)


func _mount_on(player: KinematicCharacterController) -> void:
	_unmount()
	var camera := FollowCamera.new()
	_mount = Node3D.new()
	_mount.add_child(camera)
	player.add_child(_mount, false, INTERNAL_MODE_BACK)
	camera.make_current()


func _unmount() -> void:
	if is_instance_valid(_mount):
		_mount.queue_free()
