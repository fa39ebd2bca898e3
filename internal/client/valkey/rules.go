package valkey

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	allKeys     = "~*"
	allChannels = "&*"
	allCommands = "+@all"
	noCommands  = "-@all"
)

var (
	keyPrefix   = regexp.MustCompile(`^(?i:%([RW]+))?~`)
	commandRule = regexp.MustCompile(`^(?i:allcommands|nocommands|[+-]@?[^@|()"']+(\|[^|()"']+)?)$`)
)

// Permissions are what a user, or one of its selectors, may do.
type Permissions struct {
	// Keys and Channels are patterns, with or without their "~" and "&".
	Keys, Channels []string
	// Commands are rules such as "+@read". A later one wins over an earlier one.
	Commands []string
	// Databases is nil for all of them.
	Databases []int
}

// CheckWord accepts a user's name or a pattern, which the server keeps in lines of words.
func CheckWord(word string) error {
	if word == "" {
		return errors.New("must not be empty")
	}
	if strings.ContainsAny(word, " \t\n\v\f\r\x00") {
		return errors.New("must not contain white space or a null character")
	}
	return nil
}

// CheckSelectorPattern accepts a pattern that survives a restart inside a selector. The
// server saves selectors unquoted: it then silently empties one that has a quotation
// mark, and refuses the whole file if a parenthesis seems to close one early.
func CheckSelectorPattern(pattern string) error {
	if strings.ContainsAny(pattern, `"'`) || strings.HasSuffix(pattern, ")") {
		return errors.New(`in a selector must not contain a quotation mark or end in ")", ` +
			`as the server could not load it again: write "?" for the first and "[)]" for the second`)
	}
	return CheckWord(pattern)
}

// CheckCommandRule accepts a rule about commands, and no other ACL rule.
func CheckCommandRule(rule string) error {
	if CheckWord(rule) != nil || !commandRule.MatchString(rule) {
		return errors.New(`must be one rule that starts with "+" or "-", such as "+get", "-config|set" or "+@read"`)
	}
	return nil
}

// NormalizeKeys writes key patterns as the server does, and sorts them.
func NormalizeKeys(patterns []string) []string {
	access := map[string]string{}
	for _, pattern := range patterns {
		if strings.EqualFold(pattern, "allkeys") {
			pattern = allKeys
		}
		granted := "RW"
		if prefix := keyPrefix.FindStringSubmatch(pattern); prefix != nil {
			if pattern = pattern[len(prefix[0]):]; prefix[1] != "" {
				granted = strings.ToUpper(prefix[1])
			}
		}
		access[pattern] += granted
	}

	var rules []string
	for pattern, granted := range access {
		switch {
		case !strings.Contains(granted, "W"):
			rules = append(rules, "%R~"+pattern)
		case !strings.Contains(granted, "R"):
			rules = append(rules, "%W~"+pattern)
		default:
			rules = append(rules, "~"+pattern)
		}
	}
	return sortedUnless(allKeys, rules)
}

// NormalizeChannels writes channel patterns as the server does, and sorts them.
func NormalizeChannels(patterns []string) []string {
	var rules []string
	for _, pattern := range patterns {
		if strings.EqualFold(pattern, "allchannels") {
			pattern = allChannels
		}
		rules = append(rules, "&"+strings.TrimPrefix(pattern, "&"))
	}
	return sortedUnless(allChannels, rules)
}

// sortedUnless lets the rule for everything stand alone, as the server refuses a pattern after it.
func sortedUnless(everything string, rules []string) []string {
	if slices.Contains(rules, everything) {
		return []string{everything}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// NormalizeCommands writes rules as the server does: in lower case, and without
// those that a later one replaces. The "-@all" that they start from is left out.
func NormalizeCommands(rules []string) []string {
	var kept []string
	for _, rule := range rules {
		switch rule = strings.ToLower(rule); rule {
		case allCommands, "allcommands":
			kept = []string{allCommands}
		case noCommands, "nocommands":
			kept = nil
		case "":
		default:
			kept = append(slices.DeleteFunc(kept, func(earlier string) bool { return covers(rule[1:], earlier[1:]) }), rule)
		}
	}
	return kept
}

// covers reports whether name is the command or one of its subcommands.
func covers(command, name string) bool {
	return name == command || strings.HasPrefix(name, command+"|")
}

func (p Permissions) normalize() Permissions {
	databases := slices.Clone(p.Databases)
	slices.Sort(databases)
	return Permissions{
		Keys: NormalizeKeys(p.Keys), Channels: NormalizeChannels(p.Channels), Commands: NormalizeCommands(p.Commands),
		Databases: databases,
	}
}

// rules grant exactly these permissions, whatever acl-pubsub-default is. They leave a limit on databases in place.
func (p Permissions) rules() []string {
	p = p.normalize()
	rules := slices.Concat([]string{"resetkeys"}, p.Keys, []string{"resetchannels"}, p.Channels,
		[]string{noCommands}, p.Commands)
	if p.Databases == nil {
		return rules
	}
	if len(p.Databases) == 0 {
		return append(rules, "resetdbs")
	}
	numbers := make([]string, len(p.Databases))
	for i, database := range p.Databases {
		numbers[i] = strconv.Itoa(database)
	}
	return append(rules, "db="+strings.Join(numbers, ","))
}

// add takes in one word of the server's description of permissions.
func (p *Permissions) add(word string) {
	switch {
	case keyPrefix.MatchString(word):
		p.Keys = append(p.Keys, word)
	case strings.HasPrefix(word, "&"):
		p.Channels = append(p.Channels, word)
	case isCommandRule(word):
		p.Commands = append(p.Commands, word)
	case word == "resetdbs":
		p.Databases = []int{}
	case strings.HasPrefix(word, "db="):
		p.Databases = []int{}
		for number := range strings.SplitSeq(word[len("db="):], ",") {
			if database, err := strconv.Atoi(number); err == nil {
				p.Databases = append(p.Databases, database)
			}
		}
	}
}

func isCommandRule(word string) bool {
	return strings.HasPrefix(word, "+") || strings.HasPrefix(word, "-")
}

// words splits at plain spaces only: a pattern may hold any other kind.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' })
}
