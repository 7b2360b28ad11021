extends "res://cases/mirror/mirror_case.gd"
## A mover that leaves no room.


func test_crusher_sets_the_flag_and_ejects_no_one() -> void:
	Build.ground(self)
	Build.box(self, Vector3(1, 0, -9), Vector3(1.05, 9, 9))
	var press := Build.with_box(StaticBody3D.new(), self, Vector3(-2, 0, -9), Vector3(-1, 9, 9))
	spawn()
	for i: int in 90:
		press.position.x += 0.02
		await ticks(1)
		var room := 0.5 - press.position.x - 2.0 * RADIUS
		if absf(room) > 0.1:
			check_eq(character.fixed_data.is_crushed, room < 0.0, "with %.2f m to spare" % room)
		check(feet().x < 1.0 and absf(feet().y) < TOUCHING, "it stays in the room: %s" % feet())
	press.position.x = -1.5
	await ticks(5)
	check(not character.fixed_data.is_crushed, "released")
