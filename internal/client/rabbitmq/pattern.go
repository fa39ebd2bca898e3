package rabbitmq

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2"
)

// matchTimeout stops a pattern that backtracks without end.
const matchTimeout = 250 * time.Millisecond

var (
	// foreignSyntax finds what the library accepts, but does not read as PCRE does.
	foreignSyntax = regexp.MustCompile(`\\[CEHKNQRVXghouv]|-\[[^\]]*\]\]`)
	// letterSyntax finds what depends on the server's own table of the letters above ASCII.
	letterSyntax = regexp.MustCompile(`\\[BPSWbpsw]|\[:|\(\?[a-z]*i`)
)

// verdict is whether the server takes a pattern to match a name.
type verdict int

const (
	noMatch verdict = iota
	mayMatch
	certainMatch
)

// patterns matches names as the server does, with PCRE and byte by byte. It compiles each pattern once.
type patterns map[string]*regexp2.Regexp

func (p patterns) match(pattern, name string) verdict {
	compiled, seen := p[pattern]
	if !seen {
		compiled = compilePattern(pattern)
		p[pattern] = compiled
	}
	isASCII := !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	if compiled == nil || !isASCII && letterSyntax.MatchString(pattern) {
		return mayMatch
	}
	switch matched, err := compiled.MatchRunes(runePerByte(name)); {
	case err != nil:
		// Another name would only cost the same time again.
		p[pattern] = nil
		return mayMatch
	case matched:
		return certainMatch
	}
	return noMatch
}

// compilePattern returns nil for a pattern that only the server can read.
func compilePattern(pattern string) *regexp2.Regexp {
	compiled, err := regexp2.Compile(string(runePerByte(pattern)), regexp2.RE2)
	if err != nil || foreignSyntax.MatchString(pattern) {
		return nil
	}
	compiled.MatchTimeout = matchTimeout
	return compiled
}

func runePerByte(text string) []rune {
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return runes
}
