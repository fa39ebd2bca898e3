package valkey

// matchGlob reports whether an ACL pattern matches a name, by the server's rules, which work on bytes.
func matchGlob(pattern, name string) bool {
	// Only the latest star is ever tried again, which keeps the time quadratic.
	var afterStar, skipped string
	starred := false
	for name != "" {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			starred, afterStar, skipped = true, pattern, name
		} else if rest, ok := matchByte(pattern, name[0]); ok {
			pattern, name = rest, name[1:]
		} else if starred {
			skipped = skipped[1:]
			pattern, name = afterStar, skipped
		} else {
			return false
		}
	}
	for pattern != "" && pattern[0] == '*' {
		pattern = pattern[1:]
	}
	return pattern == ""
}

// matchByte matches the first element of a pattern, and returns those that follow.
func matchByte(pattern string, b byte) (rest string, ok bool) {
	switch {
	case pattern == "":
		return "", false
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '[':
		return matchClass(pattern[1:], b)
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[2:], pattern[1] == b
	}
	return pattern[1:], pattern[0] == b
}

// matchClass takes the end of the pattern for a missing "]".
func matchClass(class string, b byte) (rest string, ok bool) {
	negated := class != "" && class[0] == '^'
	if negated {
		class = class[1:]
	}
	for class != "" && class[0] != ']' {
		switch {
		case class[0] == '\\' && len(class) > 1:
			ok, class = ok || class[1] == b, class[2:]
		case len(class) > 2 && class[1] == '-':
			ok, class = ok || min(class[0], class[2]) <= b && b <= max(class[0], class[2]), class[3:]
		default:
			ok, class = ok || class[0] == b, class[1:]
		}
	}
	return class[min(1, len(class)):], ok != negated
}
