// Package length reads a length of time as users write it.
package length

import (
	"fmt"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// Parse takes Go's units, and days and weeks. A day is 24 hours.
func Parse(text string) (time.Duration, error) {
	// "M" is a month to some, so only the units that cannot be mistaken may be in upper case.
	duration, err := str2duration.ParseDuration(strings.NewReplacer("W", "w", "D", "d", "H", "h", "S", "s").Replace(text))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration, such as \"90s\", \"1h30m\" or \"7d\"", text)
	}
	return duration, nil
}
