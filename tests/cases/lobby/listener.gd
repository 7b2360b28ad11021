extends CanvasLayer
## A HUD that notes each player that it hears of.

static var heard: Array[Node] = []

@onready var lobby: KCCLobby = get_node(^"../Lobby")


func _ready() -> void:
	lobby.player_spawned.connect(func(_player: Node) -> void: heard.append(self))
