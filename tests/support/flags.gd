## The flags that a script gets after `--`.

## Returns [param defaults] with each `--name=value` laid over it. A bare `--name` is a key too.
static func read(defaults: Dictionary) -> Dictionary:
	var options := defaults.duplicate()
	for argument: String in OS.get_cmdline_user_args():
		options[argument.trim_prefix("--").get_slice("=", 0)] = argument.get_slice("=", 1)
	return options
