package semantic

import (
	"fmt"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// Duration is a length of time, in any units. Unlike timetypes.GoDuration, it has days and weeks.
type Duration = Value[Length]

// DurationType is the CustomType of a Duration.
type DurationType = Type[Length]

// Length is the rule of a Duration.
type Length struct{}

// Canonical implements Rule.
func (Length) Canonical(text string) (string, error) {
	duration, err := ParseDuration(text)
	return duration.String(), err
}

// ParseDuration reads a Duration's text. A day is 24 hours.
func ParseDuration(text string) (time.Duration, error) {
	// "M" is a month to some, so only the units that cannot be mistaken may be in upper case.
	duration, err := str2duration.ParseDuration(strings.NewReplacer("W", "w", "D", "d", "H", "h", "S", "s").Replace(text))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration, such as \"90s\", \"1h30m\" or \"7d\"", text)
	}
	return duration, nil
}
