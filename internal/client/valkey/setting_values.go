package valkey

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	settingName    = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)
	secretSetting  = regexp.MustCompile(`^(masterauth|primaryauth|tls-(client-)?key-file-pass)$`)
	addressSetting = regexp.MustCompile(`^(bind|(tls-|rdma-)?port|(cluster|replica|slave)-announce-.*)$`)
	// A module's settings have a dot in their names.
	freeTextSetting = regexp.MustCompile(`\.|file|dir$|user$|template|zone|locale|warnings|cipher`)
	memorySize      = regexp.MustCompile(`^(\d+)(b|[kmg]b?)?$`)
)

// CheckSettingName accepts the name of one setting that is safe to give the same value on every node.
func CheckSettingName(name string) error {
	switch name = strings.ToLower(name); {
	case !settingName.MatchString(name):
		return errors.New(`must be the name of one setting, such as "maxmemory-policy"`)
	case name == "requirepass":
		return errors.New(`must not be a secret, which would be kept in state: manage the password of the user "default" instead`)
	case secretSetting.MatchString(name):
		return errors.New("must not be a secret, which would be kept in state: set it in the server's configuration file")
	case addressSetting.MatchString(name):
		return errors.New("must not be part of a node's address, which differs by node and is the provider's way in")
	}
	return nil
}

// NormalizeSettingName gives the same name for all those that a server has for one setting.
func NormalizeSettingName(name string) string {
	return strings.NewReplacer(
		"slave", "replica", "ziplist", "listpack", "masteruser", "primaryuser", "_cpulist", "-cpulist",
		"aof_rewrite", "aof-rewrite", "lua-time-limit", "busy-reply-threshold",
		"commandlog-execution-slower-than", "slowlog-log-slower-than", "commandlog-slow-execution-max-len", "slowlog-max-len",
	).Replace(strings.ToLower(name))
}

// SameSettingValue reports whether two values are known to mean the same.
func SameSettingValue(name, a, b string) bool {
	name = strings.ToLower(name)
	return normalizeSettingValue(name, a) == normalizeSettingValue(name, b)
}

// CheckSettingRange refuses a value that every version is known to accept and then limit.
func CheckSettingRange(name, value string) error {
	if hz, err := strconv.Atoi(value); name == "hz" && err == nil && (hz < 1 || hz > 500) {
		return errors.New("hz must be from 1 to 500")
	}
	return nil
}

// contradicts reports whether what a node keeps is another value than was sent. Numbers and switches have
// one meaning. Of other words only the server knows the synonyms, and it refuses those that it does not take.
func contradicts(name, sent, kept string) bool {
	a, b := strings.Fields(normalizeSettingValue(name, sent)), strings.Fields(normalizeSettingValue(name, kept))
	if len(a) != len(b) || freeTextSetting.MatchString(name) && !strings.Contains(name, ".") {
		return false
	}
	differs := false
	for i := range a {
		x, isNumber := settingNumber(a[i])
		y, isToo := settingNumber(b[i])
		if !isNumber || !isToo {
			return false
		}
		differs = differs || x != y
	}
	return differs
}

func settingNumber(word string) (float64, bool) {
	if position := slices.Index([]string{"no", "yes"}, strings.ToLower(word)); position >= 0 {
		return float64(position), true
	}
	number, err := strconv.ParseFloat(word, 64)
	return number, err == nil
}

// ParseMemory reads a size as the server does: "1k" is 1000 bytes, and "1kb" is 1024.
func ParseMemory(text string) (bytes int64, ok bool) {
	parts := memorySize.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, false
	}
	unit := map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}[parts[2]]
	count, err := strconv.ParseInt(parts[1], 10, 64)
	return count * unit, err == nil && count <= math.MaxInt64/unit
}

func normalizeSettingValue(name, value string) string {
	if freeTextSetting.MatchString(name) {
		return value
	}
	if name == "notify-keyspace-events" {
		flags := []rune(value)
		slices.Sort(flags)
		return string(slices.Compact(flags))
	}
	fields := strings.Fields(strings.ToLower(value))
	for i, field := range fields {
		if bytes, ok := ParseMemory(field); ok {
			fields[i] = strconv.FormatInt(bytes, 10)
		}
	}
	return strings.Join(fields, " ")
}
