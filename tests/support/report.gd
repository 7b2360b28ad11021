extends RefCounted
## The lines and exit codes by which `cargo xtask` judges a script that it runs.

## The exit code for arguments that make no sense.
const BAD_ARGUMENTS := 2
## The exit code of a run that found nothing to do, which is no success.
const NOTHING_MATCHED := 3

var _passed := 0
var _failed := 0


## Prints the feature tags that took effect, so that a run on the wrong physics cannot pass.
## Call it in a physics frame.
static func print_features(world: World3D) -> void:
	var features := PackedStringArray()
	if world.direct_space_state.get_class().begins_with("Jolt"):
		features.append("jolt")
	if ProjectSettings.get_setting_with_override(&"physics/3d/run_on_separate_thread"):
		features.append("physics_thread")
	print("features=", ",".join(features))


## Prints and counts the result of one test.
func add(passed: bool, description: String) -> void:
	print("PASS " if passed else "FAIL ", description)
	_passed += int(passed)
	_failed += int(not passed)


## Prints the summary line and returns the exit code.
func finish() -> int:
	print("%d passed, %d failed" % [_passed, _failed])
	if _failed > 0:
		return 1
	return 0 if _passed > 0 else NOTHING_MATCHED
