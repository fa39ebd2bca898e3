package postgresql

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	settingSearchPath       = "search_path"
	settingStatementTimeout = "statement_timeout"
	settingIdleTimeout      = "idle_in_transaction_session_timeout"
	settingRole             = "role"
)

// RoleSettingNames are the parameters that RoleSettings covers.
var RoleSettingNames = []string{settingSearchPath, settingStatementTimeout, settingIdleTimeout, settingRole}

// RoleSettings are a role's most used defaults for all databases. Nil or empty is not set.
type RoleSettings struct {
	// SearchPath may be set and hold no schema.
	SearchPath               []string
	StatementTimeout         *time.Duration
	IdleInTransactionTimeout *time.Duration
	AssumeRole               string
}

func parseRoleSettings(entries []string) (settings RoleSettings, err error) {
	for _, entry := range entries {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case settingSearchPath:
			settings.SearchPath = parseNameList(value)
		case settingStatementTimeout:
			settings.StatementTimeout, err = parseMilliseconds(value)
		case settingIdleTimeout:
			settings.IdleInTransactionTimeout, err = parseMilliseconds(value)
		case settingRole:
			settings.AssumeRole = value
		}
		if err != nil {
			return settings, err
		}
	}
	return settings, nil
}

// settingClauses returns the SET and RESET clauses that lead from one to the other.
func settingClauses(from, to RoleSettings) []string {
	var clauses []string
	before := from.values()
	for i, value := range to.values() {
		switch name := quoteIdentifier(RoleSettingNames[i]); value {
		case before[i]:
		case "":
			clauses = append(clauses, "RESET "+name)
		default:
			clauses = append(clauses, "SET "+name+" = "+value)
		}
	}
	return clauses
}

// Names returns the parameters that are set.
func (s RoleSettings) Names() []string {
	var names []string
	for i, value := range s.values() {
		if value != "" {
			names = append(names, RoleSettingNames[i])
		}
	}
	return names
}

// values returns each setting as SQL, in the order of RoleSettingNames.
func (s RoleSettings) values() []string {
	searchPath, role := quoteLiterals(s.SearchPath), ""
	if s.SearchPath != nil && len(s.SearchPath) == 0 {
		searchPath = quoteLiteral("")
	}
	if s.AssumeRole != "" {
		role = quoteLiteral(s.AssumeRole)
	}
	return []string{searchPath, millisecondsValue(s.StatementTimeout), millisecondsValue(s.IdleInTransactionTimeout), role}
}

func millisecondsValue(duration *time.Duration) string {
	switch {
	case duration == nil:
		return ""
	case *duration%time.Second == 0:
		return fmt.Sprintf("'%ds'", *duration/time.Second)
	}
	return fmt.Sprintf("'%dms'", duration.Milliseconds())
}

var (
	timeValuePattern = regexp.MustCompile(`^\s*(\S+?)\s*(us|ms|s|min|h|d|)\s*$`)
	timeUnits        = map[string]time.Duration{
		"us": time.Microsecond, "": time.Millisecond, "ms": time.Millisecond,
		"s": time.Second, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// parseMilliseconds reads a parameter whose unit is the millisecond. The server keeps it as it was typed.
func parseMilliseconds(value string) (*time.Duration, error) {
	if whole, err := strconv.ParseInt(strings.TrimSpace(value), 0, 64); err == nil {
		return new(time.Duration(whole) * time.Millisecond), nil
	}
	if parts := timeValuePattern.FindStringSubmatch(value); parts != nil {
		if number, err := strconv.ParseFloat(parts[1], 64); err == nil {
			return new(time.Duration(math.Round(number * float64(timeUnits[parts[2]]))).Round(time.Millisecond)), nil
		}
	}
	return nil, fmt.Errorf("%q is not a length of time", value)
}

var nameListItem = regexp.MustCompile(`"(?:[^"]|"")*"|[^,\s]+`)

// parseNameList reads a list of names as the server stores one: `"$user", a, "B c"`.
func parseNameList(value string) []string {
	names := []string{}
	for _, item := range nameListItem.FindAllString(value, -1) {
		if len(item) > 1 && item[0] == '"' {
			names = append(names, strings.ReplaceAll(item[1:len(item)-1], `""`, `"`))
		} else {
			names = append(names, strings.ToLower(item))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// ValidateTimeout refuses a duration that a parameter in milliseconds cannot hold.
func ValidateTimeout(timeout time.Duration) error {
	const longest = math.MaxInt32 * time.Millisecond
	if timeout < 0 || timeout > longest || timeout%time.Millisecond != 0 {
		return fmt.Errorf("it must be whole milliseconds, from 0s to %s", longest)
	}
	return nil
}
