package acctest

import (
	"regexp"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ExpectError demands an error whose text, followed by its remedy, matches each regular expression.
// A dot matches a line break too.
func ExpectError(t testing.TB, err error, patterns ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("got no error, want one that matches %q", patterns)
		return
	}
	text := err.Error()
	if remedy := client.Remedy(err); remedy != "" {
		text += " " + remedy
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?s)" + pattern).MatchString(text) {
			t.Errorf("got the error %q, want one that matches %q", text, pattern)
		}
	}
}
