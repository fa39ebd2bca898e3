package conformance

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// secretWords are the parts of Secret that must not be found anywhere, even alone.
var secretWords = []string{"zq7Wombat", "xk3Lantern", "vj9Heron"}

// Secret is local.password in a SecretCase. A careless parser splits it at the space or the quote.
const Secret = "zq7Wombat xk3Lantern'vj9Heron"

// SecretCase is a write of one write-only attribute that fails, as late as it can.
type SecretCase struct {
	// Attribute is the write-only form, such as password_wo.
	Type, Attribute string
	Start           func(t *testing.T) FailingWrite
}

// FailingWrite is a configuration whose apply fails.
type FailingWrite struct {
	// Suite is optional, for a login or a server of the case's own.
	Suite *acctest.Suite
	// Config has local.password in the attribute, alone or as part of a longer text.
	Config string
	// Says is a regular expression for the error, which shows that the write was really tried.
	Says string
	// ServerLog returns what the server has logged, under its default settings.
	ServerLog func() string
	// Derived are regular expressions for what would give the secret away besides, such as its hash.
	Derived []string
}

// secretsListed demands a case for every write-only attribute in the schema.
func (s Service) secretsListed(t *testing.T) {
	schemas := s.Suite.ResourceSchemas(t)
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		for _, attribute := range schemas[name].Block.Attributes {
			covers := func(c SecretCase) bool { return c.Type == name && c.Attribute == attribute.Name }
			if attribute.WriteOnly && !slices.ContainsFunc(s.Secrets, covers) {
				t.Errorf("%s: %s needs a SecretCase", name, attribute.Name)
			}
		}
	}
}

func (s Service) secrets(t *testing.T) {
	acctest.PreCheck(t)
	for _, c := range s.Secrets {
		t.Run(c.Type+"."+c.Attribute, func(t *testing.T) {
			t.Parallel()
			write := c.Start(t)
			workspace := s.workspace(t, write.Suite).Config(write.Config)
			workspace.Env["TF_VAR_password"] = Secret
			workspace.Env["TF_LOG"], workspace.Env["TF_LOG_PATH"] = "TRACE", filepath.Join(workspace.Dir, "trace.log")
			output := workspace.Fail("apply").Says(write.Says)

			forbidden := regexp.MustCompile("(?i)" + strings.Join(slices.Concat(secretWords, write.Derived), "|"))
			for place, text := range map[string]string{
				"the output": output.Text, "Terraform's log": workspace.Read("trace.log"), "the server's log": write.ServerLog(),
			} {
				if text == "" {
					t.Errorf("%s is empty, so it proves nothing", place)
				}
				if at := forbidden.FindStringIndex(text); at != nil {
					t.Errorf("%s has the secret: %s", place, text[max(0, at[0]-200):at[1]])
				}
			}
		})
	}
}
