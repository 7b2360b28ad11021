extends "mirror_case.gd"
## Which surfaces are solid from behind.


func check_head_meets_zero() -> void:
	spawn(Vector3.DOWN * 2.5)
	character.set_dynamic_velocity(Vector3.UP * 13.0)
	var highest := -INF
	for i: int in 30:
		await ticks(1)
		highest = maxf(highest, feet().y)
	check_near(highest, -1.8, TOUCHING, "its head met the back")


func test_one_sided_mesh_is_solid_from_the_front_alone() -> void:
	solid(shape_of(&"ConcavePolygonShape3D", {"data": square(3.0)}))
	spawn(Vector3.DOWN * 2.5)
	character.set_dynamic_velocity(Vector3.UP * 13.0)
	await ticks(90)
	check_stands_at(0.0, "it rose through the back and landed on the front")


func test_two_sided_mesh_is_solid_from_behind() -> void:
	solid(shape_of(&"ConcavePolygonShape3D", {"data": square(3.0), "backface_collision": true}))
	await check_head_meets_zero()


func test_height_map_is_solid_from_below() -> void:
	solid(shape_of(&"HeightMapShape3D", {"map_width": 9, "map_depth": 9}))
	await check_head_meets_zero()
