package nats_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

func TestAccNATSPurgeStream_triggered(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name, `"storage": "file"`)
	server.publish(name, 4)
	workspace := suite.WorkspaceOn(t, cli.Terraform).Config(fmt.Sprintf(`
action "datatier_nats_purge_stream" "test" {
  config {
    stream  = %q
    timeout = 120
  }
}

resource "terraform_data" "trigger" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.datatier_nats_purge_stream.test]
    }
  }
}`, name))
	workspace.Apply().Says("Purged 4 messages")
	server.expectMessages(name, 0)
	server.publish(name, 1)
	workspace.Apply()
	server.expectMessages(name, 1)
}

func TestAccNATSPurgeStream_arguments(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	server.createStream(name, fmt.Sprintf(`"subjects": ["%s.*"]`, name))
	server.createStream(name+"-locked", `"deny_purge": true`)
	server.publish(name+".a", 5)
	server.publish(name+".b", 5)

	expectProgress(t, "datatier_nats_purge_stream",
		fmt.Sprintf(`{"stream": %[1]q, "filter_subject": "%[1]s.b", "keep": 2}`, name), "holds 10 messages",
		"Purged 3 messages")
	expectProgress(t, "datatier_nats_purge_stream", fmt.Sprintf(`{"stream": %q, "before_seq": 3}`, name),
		"Purged 2 messages")
	server.expectStream(name, `{"state": {"messages": 5, "first_seq": 3}}`)

	for config, want := range map[string]string{
		`{"stream": "%s-missing"}`:                     "stream not found",
		`{"stream": "%s-locked"}`:                      "deny_purge",
		`{"stream": "%s", "keep": 1, "before_seq": 2}`: "cannot be specified when",
	} {
		_, err := suite.Invoke(t.Context(), t, "datatier_nats_purge_stream", fmt.Sprintf(config, name))
		acctest.ExpectError(t, err, regexp.QuoteMeta(want))
	}
	server.expectMessages(name, 5)
}

func expectProgress(t *testing.T, action, config string, want ...string) {
	t.Helper()
	progress := must(suite.Invoke(t.Context(), t, action, config))(t)
	for _, text := range want {
		if !slices.ContainsFunc(progress, func(line string) bool { return strings.Contains(line, text) }) {
			t.Errorf("no line says %q: %q", text, progress)
		}
	}
}
