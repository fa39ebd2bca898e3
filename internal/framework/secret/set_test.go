package secret

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
)

var passwords = Set[string]{Password(func(hash string) Stored { return Stored{Hash: hash, Salted: true} })}

func parse(t *testing.T, state string) object.Object {
	t.Helper()
	if state == "" {
		return nil
	}
	parsed, err := object.NewSchema(schema.Schema{Attributes: passwords[0].Attributes()}).Parse([]byte(state))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestSet_Due(t *testing.T) {
	const first, second = `{"password_wo_version": 1}`, `{"password_wo_version": 2}`
	for name, test := range map[string]struct {
		prior, planned          string
		inherited, drifted, due bool
	}{
		"a create":                 {planned: first, due: true},
		"a create without one":     {planned: `{}`},
		"the same version":         {prior: first, planned: first},
		"a new version":            {prior: first, planned: second, due: true},
		"a new plain value":        {prior: `{"password": "a"}`, planned: `{"password": "b"}`, due: true},
		"no longer configured":     {prior: first, planned: `{}`, drifted: true},
		"an import's first":        {prior: `{}`, planned: first, inherited: true},
		"the first of our own":     {prior: `{}`, planned: first, due: true},
		"drift":                    {prior: first, planned: first, drifted: true, due: true},
		"drift that is left alone": {prior: first, planned: `{"password_wo_version": 1, "ignore_password_drift": true}`, drifted: true},
	} {
		saved := private.New()
		saved.Inherited["password"], saved.Drifted["password"] = test.inherited, test.drifted
		if due := passwords.Due(saved, parse(t, test.prior), parse(t, test.planned)); (len(due) == 1) != test.due {
			t.Errorf("%s: due is %t", name, !test.due)
		}
	}
}

func TestSet_Track_findsOnlyOthersWrites(t *testing.T) {
	saved, state := private.New(), parse(t, `{"password": "a"}`)
	drifted := func(hash string) bool {
		passwords.Track(saved, hash, state)
		return saved.Drifted["password"]
	}
	drifted("ours") // The first read takes the fingerprint.
	if drifted("ours") || !drifted("theirs") {
		t.Error("drift is misjudged")
	}
	if passwords.Prior(saved, state, passwords).IsKnown("password") {
		t.Error("the prior value of a drifted password is known")
	}
	if passwords.Written(saved, state, passwords, nil); drifted("ours again") || !state.IsSet("password_set_at") {
		t.Error("our own write is drift, or has no time")
	}
}
