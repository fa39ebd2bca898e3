package s3

import (
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Two spellings of a statement have one canonical form exactly if they have the same effect and actions.
func TestCanonicalPolicy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spell := func(label string) (canonical, meaning string) {
			effect := rapid.SampledFrom([]string{"Allow", "Deny"}).Draw(t, label)
			actions := rapid.SliceOfN(rapid.SampledFrom([]string{"s3:GetObject", "s3:PutObject"}), 1, 3).Draw(t, label)
			one := func(spellings ...any) any { return rapid.SampledFrom(spellings).Draw(t, label) }
			s := map[string]any{
				"Effect": effect, "Action": actions, "Sid": one("", nil), "Resource": one("a&b", []string{"a&b"}),
				"Principal": one("*", map[string]any{"AWS": "*"}, map[string]any{"AWS": []string{"*"}}),
				"Condition": map[string]any{"Bool": map[string]any{"aws:SecureTransport": one(false, "false", []string{"false"})}},
			}
			canonical, err := CanonicalPolicy(encode(map[string]any{"Id": one("site", nil), "Statement": one(s, []any{s}, []any{s, s})}))
			if again, _ := CanonicalPolicy(canonical); err != nil || again != canonical {
				t.Fatalf("%s becomes %s: %v", canonical, again, err)
			}
			return canonical, fmt.Sprint(effect, sortedSet(actions))
		}
		a, meaningOfA := spell("a")
		if b, meaningOfB := spell("b"); (a == b) != (meaningOfA == meaningOfB) {
			t.Fatalf("%s against %s", a, b)
		}
	})
}

func TestCheckAccess(t *testing.T) {
	const everyone, tlsOnly = `"Principal": "*", `, `, "Condition": {"Bool": {"aws:SecureTransport": false}}`
	for _, c := range []struct {
		scheme, statement string
		locksOut          bool
	}{
		{"http", everyone + `"Action": "s3:*", "Resource": "arn:aws:s3:::site"`, true},
		{"http", `"Principal": {"AWS": ["*"]}, "Action": ["s3:Put*", "s3:Abort*"], "Resource": "arn:aws:s3:::s?te*"`, true},
		{"http", everyone + `"NotAction": "s3:GetObject", "NotResource": "arn:aws:s3:::site/*"`, true},
		{"http", everyone + `"Action": "*", "Resource": "*"` + tlsOnly, true},
		{"https", everyone + `"Action": "*", "Resource": "*"` + tlsOnly, false},
		{"http", everyone + `"Action": "s3:*", "Resource": "arn:aws:s3:::site/*"`, false},
		{"http", everyone + `"Action": "s3:DeleteObject", "Resource": "*"`, false},
		{"http", `"Principal": "arn:aws:iam::1:user/guest", "Action": "*", "Resource": "*"`, false},
	} {
		policy := Policy{Bucket: "site", Document: `{"Statement": {"Effect": "Deny", ` + c.statement + `}}`}
		err := newClient(t, client.NewSettings(c.scheme+"://127.0.0.1")).CheckAccess(policy)
		if errors.Is(err, client.ErrLockout) != c.locksOut || err != nil && !c.locksOut {
			t.Errorf("%s over %s: %v", c.statement, c.scheme, err)
		}
	}
}
