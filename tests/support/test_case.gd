extends Node
## The base of every in-engine test.
##
## Each method named test_* runs on a fresh instance, added under the root in a fresh World3D. It
## starts as a physics frame begins. Whatever it adds to the tree is freed afterwards.

const EngineLog := preload("res://support/engine_log.gd")
const Progress := preload("res://support/progress.gd")

## Seconds of real time that the test may take. A slow test raises this in its first line.
var time_limit := 30.0

var _engine_log: EngineLog
var _progress: Progress


## Fails the test unless [param condition] holds. Like every check, it lets the test go on and
## returns whether it passed.
func check(condition: bool, message: String) -> bool:
	_progress.checks += 1
	if not condition:
		_progress.failures.append(message + _call_site())
	return condition


## Checks exact equality. Different types are unequal, except int and float, and the string types.
func check_eq(actual: Variant, expected: Variant, message: String) -> bool:
	var equal: bool = _comparable(actual, expected) and actual == expected
	return check(equal, "" if equal else _mismatch(actual, expected, message))


## Checks that two numbers, or two vectors, are at most [param tolerance] apart. NaN never is.
func check_near(actual: Variant, expected: Variant, tolerance: float, message: String) -> bool:
	if _distance(actual, expected) <= tolerance:
		return check(true, message)
	return check(false, "%s within %s" % [_mismatch(actual, expected, message), tolerance])


## Checks that exactly one error logged since the last call contains [param substring], and
## consumes it.
func expect_error(substring: String) -> bool:
	return _expect_logged(EngineLog.Kind.ERROR, substring)


## Checks that exactly one warning logged since the last call contains [param substring], and
## consumes it.
func expect_warning(substring: String) -> bool:
	return _expect_logged(EngineLog.Kind.WARNING, substring)


## Waits until [param count] more physics frames have begun. It resumes before their
## _physics_process calls, so from one physics frame it lets exactly that many ticks run.
func ticks(count: int) -> void:
	for i: int in count:
		await get_tree().physics_frame


## Waits until [param count] more process frames have begun. It resumes before their _process calls.
func frames(count: int) -> void:
	for i: int in count:
		await get_tree().process_frame


## For the runner: runs one test method and keeps [param progress] up to date.
func run_test_method(method: StringName, progress: Progress, engine_log: EngineLog) -> void:
	_progress = progress
	_engine_log = engine_log
	await call(method)
	_progress.finished = true


func _expect_logged(kind: EngineLog.Kind, substring: String) -> bool:
	var found := _engine_log.take_new(kind, substring)
	for entry: EngineLog.Entry in found:
		# The entry has reached stderr too. `cargo xtask` excuses one such line for each of these.
		print("expected ", entry.headline())
	var noun: String = EngineLog.Kind.keys()[kind].to_lower()
	return check(
		found.size() == 1, 'expected one %s with "%s", got %d' % [noun, substring, found.size()]
	)


func _comparable(a: Variant, b: Variant) -> bool:
	for family: Array in [[TYPE_INT, TYPE_FLOAT], [TYPE_STRING, TYPE_STRING_NAME]]:
		if typeof(a) in family and typeof(b) in family:
			return true
	return typeof(a) == typeof(b) or typeof(a) == TYPE_NIL or typeof(b) == TYPE_NIL


func _distance(a: Variant, b: Variant) -> float:
	if typeof(a) in [TYPE_INT, TYPE_FLOAT] and typeof(b) in [TYPE_INT, TYPE_FLOAT]:
		return absf(a - b)
	if typeof(a) == typeof(b) and typeof(a) in [TYPE_VECTOR2, TYPE_VECTOR3, TYPE_VECTOR4]:
		return a.distance_to(b)
	return NAN


func _mismatch(actual: Variant, expected: Variant, message: String) -> String:
	return "%s: got %s, expected %s" % [message, _show(actual), _show(expected)]


# str() rounds floats, which hides the very difference that failed an exact check.
func _show(value: Variant) -> String:
	return str(value) if typeof(value) == TYPE_OBJECT else var_to_str(value)


func _call_site() -> String:
	var stack := get_stack()
	for frame: Dictionary in stack:
		if frame["source"] != stack[0]["source"]:
			return " (%s:%d)" % [frame["source"], frame["line"]]
	return ""
