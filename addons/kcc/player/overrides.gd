extends RefCounted
## Finds the functions of a script that replace those of a base class and do not call them.


## The first of [param methods] that a script, or one that it extends, overrides with no `super`, or
## an empty string. An exported script may have no text, and then none is found.
static func first_without_super(script: Script, methods: PackedStringArray) -> String:
	# The body is each later line that is empty, indented, a comment or the end of the parameters.
	var function := RegEx.create_from_string(
		r"(?m)^func (%s)\(.*(?:\n(?:[ \t\r#)].*)?$)*" % "|".join(methods)
	)
	while script.get_base_script():
		for found: RegExMatch in function.search_all(script.source_code):
			if "super" not in found.get_string():
				return found.get_string(1)
		script = script.get_base_script()
	return ""
