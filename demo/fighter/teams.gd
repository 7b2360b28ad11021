extends RefCounted
## The fighters' colours, by name.

const COLORS: Dictionary[StringName, Color] = {
	&"Blue": Color("2f7dff"),
	&"Red": Color("f0392f"),
	&"Green": Color("35c24d"),
	&"Yellow": Color("ffc421"),
	&"Violet": Color("a254f5"),
	&"Orange": Color("ff7d1f"),
	&"Teal": Color("17c4bb"),
	&"Pink": Color("ff66b8"),
	&"Lime": Color("b4e33d"),
	&"Brown": Color("a5714a"),
	&"Silver": Color("b8c0cc"),
	&"Navy": Color("5560c9"),
}


static func color_of(team: StringName) -> Color:
	return COLORS.get(team, Color.GRAY)
