package nats

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NATS has no quoting. Whatever becomes part of a subject is checked here instead.

const (
	maxNameBytes = 255
	// maxSubjectBytes keeps a request well within the default max_control_line,
	// past which the server hangs up.
	maxSubjectBytes = 3072
)

var (
	bucketPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	keyPattern    = regexp.MustCompile(`^[-/_=a-zA-Z0-9]+(\.[-/_=a-zA-Z0-9]+)*$`)
)

// CheckName reports why a stream or a consumer cannot have that name.
func CheckName(name string) error {
	switch {
	case name == "" || len(name) > maxNameBytes:
		return fmt.Errorf("a name must be 1 to %d bytes long", maxNameBytes)
	case strings.ContainsAny(name, `.*>/\`) || hasBlank(name):
		return fmt.Errorf(`the name %q must not contain white space, control characters or any of . * > / \`, name)
	}
	return nil
}

// CheckBucket reports why a key-value bucket or an object store cannot have that name.
func CheckBucket(name string) error {
	if longest := maxNameBytes - len(objectStores.streamPrefix); !bucketPattern.MatchString(name) || len(name) > longest {
		return fmt.Errorf("the name %q must be 1 to %d letters, digits, dashes and underscores", name, longest)
	}
	return nil
}

// CheckKey reports why a bucket cannot hold that key.
func CheckKey(key string) error {
	if longest := maxSubjectBytes - maxNameBytes - len("$KV.."); len(key) > longest {
		return fmt.Errorf("a key must be at most %d bytes long", longest)
	}
	if !keyPattern.MatchString(key) {
		return fmt.Errorf("the key %q must be letters, digits and any of - / _ =, in parts joined by single dots", key)
	}
	return nil
}

// CheckSubject reports why text is not a subject. It allows wildcards.
func CheckSubject(subject string) error {
	tokens := strings.Split(subject, ".")
	switch {
	case len(subject) > maxSubjectBytes:
		return fmt.Errorf("a subject must be at most %d bytes long", maxSubjectBytes)
	case hasBlank(subject):
		return fmt.Errorf("the subject %q must not contain white space or control characters", subject)
	case slices.Contains(tokens, ""):
		return fmt.Errorf("the subject %q must be words joined by single dots", subject)
	case slices.Contains(tokens[:len(tokens)-1], ">"):
		return fmt.Errorf(`the subject %q may have ">" only at its end`, subject)
	}
	return nil
}

// CheckLiteralSubject reports why a message cannot be sent to that subject.
func CheckLiteralSubject(subject string) error {
	if tokens := strings.Split(subject, "."); slices.Contains(tokens, "*") || slices.Contains(tokens, ">") {
		return fmt.Errorf("the subject %q must not contain a wildcard", subject)
	}
	return CheckSubject(subject)
}

// CheckHeaderName reports why a header cannot have that name.
func CheckHeaderName(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' }) {
		return fmt.Errorf("the header name %q must be printable ASCII without spaces or colons", name)
	}
	return nil
}

// CheckHeaderValue reports why a header cannot have that value.
func CheckHeaderValue(value string) error {
	if strings.ContainsAny(value, "\r\n") {
		return errors.New("a header's value must be one line")
	}
	return nil
}

func hasBlank(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
}

// covers reports whether filter matches every subject that other does.
func covers(filter, other string) bool {
	wide, narrow := strings.Split(filter, "."), strings.Split(other, ".")
	for i, token := range wide {
		switch {
		case i == len(narrow):
			return false
		case token == ">":
			return true
		case narrow[i] == ">", token != "*" && token != narrow[i]:
			return false
		}
	}
	return len(wide) == len(narrow)
}

// overlaps reports whether some subject matches both filters.
func overlaps(a, b string) bool {
	for {
		tokenA, restA, moreA := strings.Cut(a, ".")
		tokenB, restB, moreB := strings.Cut(b, ".")
		switch {
		case tokenA == ">" || tokenB == ">":
			return true
		case tokenA != tokenB && tokenA != "*" && tokenB != "*":
			return false
		case !moreA || !moreB:
			return moreA == moreB
		}
		a, b = restA, restB
	}
}

// CheckDisjoint reports why one stream cannot have all these subjects.
func CheckDisjoint(subjects []string) error {
	for i := range subjects {
		if own, other, found := firstOverlap(subjects[i:i+1], subjects[:i]); found {
			return fmt.Errorf("the subjects %q and %q overlap", other, own)
		}
	}
	return nil
}

func firstOverlap(subjects, others []string) (subject, other string, found bool) {
	for _, subject := range subjects {
		for _, other := range others {
			if overlaps(subject, other) {
				return subject, other, true
			}
		}
	}
	return "", "", false
}

func matchesAny(filters []string, subject string) bool {
	return slices.ContainsFunc(filters, func(filter string) bool { return covers(filter, subject) })
}

// Narrows reports whether a subject that the filters before match may be left out
// by those after. No filters match everything.
func Narrows(before, after []string) bool {
	if len(before) == 0 {
		before = []string{">"}
	}
	return len(after) > 0 && slices.ContainsFunc(before, func(old string) bool { return !matchesAny(after, old) })
}
