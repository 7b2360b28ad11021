extends RefCounted
## What one test has done so far. The runner holds it too, so it outlives a test that gets freed.

var checks := 0
var failures := PackedStringArray()
var finished := false
