extends "res://support/test_case.gd"
## Drawing never changes the simulation. Each frame rate needs an engine of its own.


## The line that frame_rate_walk.gd prints, in a new process with these engine arguments.
func walk(engine_arguments: Array, is_uneven := false) -> PackedStringArray:
	var arguments := ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += engine_arguments + ["-s", "res://cases/render/frame_rate_walk.gd", "--"]
	var output := []
	OS.execute(
		OS.get_executable_path(), arguments + (["uneven"] if is_uneven else []), output, true
	)
	check("ERROR" not in output[0], "the walk logs no error: " + output[0])
	return output[0].get_slice("result ", 1).strip_edges().split(" ")


func test_fixed_results_are_the_same_bits_at_any_frame_rate() -> void:
	time_limit = 90.0
	var usual := walk(["--fixed-fps", "60"])
	check(float(usual[2]) > 3.0, "the walkers cover ground")
	var frame_counts := {usual[1]: true}
	for other: PackedStringArray in [
		walk(["--fixed-fps", "30"]), walk(["--fixed-fps", "144"]), walk([], true)
	]:
		check_eq(other[0], usual[0], "the hash of the fixed data")
		frame_counts[other[1]] = true
	check(frame_counts.size() >= 3, "the runs drew different numbers of frames")
