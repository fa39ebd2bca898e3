package mongodb_test

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

// endlessCommand waits for a time that never comes, at no cost to the server. It takes a comment to be found by.
const endlessCommand = `{"find": "orders", "readConcern": {"afterOpTime": {"ts": {"$timestamp": {"t": 4000000000,
	"i": 1}}, "t": {"$numberLong": "1000"}}}, "comment": %q}`

func (r raw) awaitOperations(comment string, want int) {
	r.t.Helper()
	acctest.Eventually(r.t, "running commands", func() error {
		running := r.batch("admin", `{"aggregate": 1, "cursor": {},
			"pipeline": [{"$currentOp": {"allUsers": true}}, {"$match": {"command.comment": %q}}]}`, comment)
		if len(running) != want {
			return fmt.Errorf("there are %d, want %d", len(running), want)
		}
		return nil
	})
}

func TestAccMongoDBRunCommand_triggered(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	workspace := configurer(suite.WorkspaceOn(t, cli.Terraform), db)(`
action "datatier_mongodb_run_command" "seed" {
  config {
    database = local.db
    command  = <<-JSON
      {"insert": "plans", "documents": [{"name": "free"}, {"name": "team"}]}
    JSON
  }
}

resource "terraform_data" "test" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.datatier_mongodb_run_command.seed]
    }
  }
}`)
	workspace.Apply().Says(`Ran insert: \{"n":2`)
	workspace.Apply().Omits("Ran insert")
	if count := server.count(db, "plans"); count != 2 {
		t.Errorf("there are %d documents, want 2", count)
	}
}

func TestAccMongoDBRunCommand_errors(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"create": "orders"}`)
	invoke := func(timeout int, command string) error {
		_, err := suite.Invoke(t.Context(), t, "datatier_mongodb_run_command",
			fmt.Sprintf(`{"database": %q, "timeout": %d, "command": %q}`, db, timeout, command))
		return err
	}
	for command, want := range map[string]string{
		`{"insert": "orders", "documents": [{"_id": 1}, {"_id": 1}]}`: "(?s)Unable to Run MongoDB Command.*duplicate key",
		`{"documents": [{}], "insert": "orders"}`:                     "(?s)no such command.*jsonencode sorts keys",
		`{}`: "first key",
	} {
		acctest.ExpectError(t, invoke(600, command), want)
	}
	acctest.Must(t, invoke(600, `{"count": "orders", "maxTimeMS": 60000}`))

	acctest.ExpectError(t, invoke(1, fmt.Sprintf(endlessCommand, db)), "(?s)timed out.*Raise timeout")
	server.awaitOperations(db, 0)
}
