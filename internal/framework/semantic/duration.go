package semantic

import "github.com/datatier/terraform-provider-datatier/internal/framework/length"

// Duration is a length of time, in any units. Unlike timetypes.GoDuration, it has days and weeks.
type Duration = Value[Length]

// DurationType is the CustomType of a Duration.
type DurationType = Type[Length]

// Length is the rule of a Duration.
type Length struct{}

// Canonical implements Rule.
func (Length) Canonical(text string) (string, error) {
	duration, err := length.Parse(text)
	return duration.String(), err
}
