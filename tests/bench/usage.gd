## What the system has given this process. Only Linux tells, and Godot's counters miss the addon.

## The unit of the times in /proc, per second.
const CLOCK_TICKS := 100.0
## The user and the system time, counted from the first field after the program's name.
const TIME_FIELDS: Array[int] = [11, 12]


## Resident memory, in thousands of bytes.
static func kilobytes() -> float:
	return _line_of("status", "VmRSS:").to_int() * 1.024


## The processor time of all threads, in seconds.
static func processor_seconds() -> float:
	var fields := _line_of("stat", "").get_slice(") ", 1).split(" ")
	return (fields[TIME_FIELDS[0]].to_int() + fields[TIME_FIELDS[1]].to_int()) / CLOCK_TICKS


static func _line_of(file_name: String, prefix: String) -> String:
	var file := FileAccess.open("/proc/self/" + file_name, FileAccess.READ)
	while file and not file.eof_reached():
		var line := file.get_line()
		if line.begins_with(prefix):
			return line
	push_error("this benchmark runs only on Linux")
	return ""
