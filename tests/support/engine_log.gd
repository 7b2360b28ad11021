extends Logger
## Collects what the engine and scripts log, because Godot exits 0 whatever was logged.

enum Kind { ERROR, WARNING }

## Jolt warns thus, and then just waits, when unthrottled ticks outrun its threads on a busy
## machine. That depends on the load and not on the test, so it is the one warning left out.
const BUSY_MACHINE_WARNING := "Jolt Physics job system exceeded the maximum number of jobs"


## One logged error or warning.
class Entry:
	var kind: Kind
	var message: String
	## Whether an expectation has already looked at this entry and passed it over.
	var examined := false

	## The kind and the first line, such as "error: radius must be positive".
	func headline() -> String:
		return "%s: %s" % [Kind.keys()[kind].to_lower(), message.get_slice("\n", 0)]


var _entries: Array[Entry] = []
# The engine logs from any thread.
var _mutex := Mutex.new()


## Removes and returns every entry.
func take_all() -> Array[Entry]:
	_mutex.lock()
	var taken := _entries
	_entries = []
	_mutex.unlock()
	return taken


## Removes and returns the entries of one kind that contain [param substring], among those logged
## since the last call for that kind.
func take_new(kind: Kind, substring: String) -> Array[Entry]:
	var taken: Array[Entry] = []
	var kept: Array[Entry] = []
	_mutex.lock()
	for entry: Entry in _entries:
		if entry.kind == kind and not entry.examined and entry.message.contains(substring):
			taken.append(entry)
		else:
			entry.examined = entry.examined or entry.kind == kind
			kept.append(entry)
	_entries = kept
	_mutex.unlock()
	return taken


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	var entry := Entry.new()
	entry.kind = Kind.WARNING if error_type == ERROR_TYPE_WARNING else Kind.ERROR
	entry.message = code if rationale.is_empty() else rationale
	if entry.kind == Kind.WARNING and entry.message.begins_with(BUSY_MACHINE_WARNING):
		return
	_mutex.lock()
	_entries.append(entry)
	_mutex.unlock()
