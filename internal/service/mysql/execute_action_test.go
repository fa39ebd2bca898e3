package mysql_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
)

func TestAccMySQLExecute_triggered(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	workspace := suite.WorkspaceOn(t, cli.Terraform).Config(fmt.Sprintf(`
action "datatier_mysql_execute" "test" {
  config {
    database   = %[1]q
    statements = ["SET @id = 7", "INSERT INTO orders (id, Total) VALUES (@id, @@sql_mode = @@global.sql_mode)"]
  }
}

resource "terraform_data" "test" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.datatier_mysql_execute.test]
    }
  }
}`, database))
	workspace.Apply().Says("Statement 2 of 2 affected 1 row", "Ran 2 statements")
	s.expect("7 1", "SELECT CONCAT(id, ' ', Total) FROM %s.orders", database)
	workspace.Settled()
}

func TestAccMySQLExecute_stopsAtAFailure(t *testing.T) {
	t.Parallel()
	s := shared(t)
	database := s.database()
	_, err := suite.Invoke(t.Context(), t, "datatier_mysql_execute", fmt.Sprintf(`{"database": %q, "statements": [
		"INSERT INTO orders (id) VALUES (1)", "BEGIN", "INSERT INTO orders (id) VALUES (2)",
		"DO 1; DELETE FROM missing", "COMMIT"]}`, database))
	acctest.ExpectError(t, err, "(?s)Unable to Execute MySQL Statements.*statement 4 of 5.*missing")
	_, err = suite.Invoke(t.Context(), t, "datatier_mysql_execute",
		fmt.Sprintf(`{"database": %q, "statements": ["SET autocommit = 0; INSERT INTO orders (id) VALUES (3)"]}`, database))
	acctest.ExpectError(t, err, "left a transaction open")
	if _, err = connect(t, s.adminURL+"/tf_acc_typo").Query(t.Context(), "", "SELECT 1"); err == nil ||
		errors.Is(err, client.ErrNotFound) {
		t.Errorf("a mistyped database in the URL gives %v", err)
	}
	s.expect("1", "SELECT id FROM %s.orders", database)
}

func TestAccMySQLExecute_killedWhenStopped(t *testing.T) {
	t.Parallel()
	s := shared(t)
	statement := fmt.Sprintf("DO SLEEP(3600), '%s'", acctest.Name())
	awaitRunning := func(want string) {
		acctest.Eventually(t, want+" running statements", func() error {
			if got := s.value("SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO = %q", statement); got != want {
				return fmt.Errorf("there are %s", got)
			}
			return nil
		})
	}
	_, err := suite.Invoke(t.Context(), t, "datatier_mysql_execute",
		fmt.Sprintf(`{"timeout": 1, "statements": [%q]}`, statement))
	acctest.ExpectError(t, err, "timeout")
	awaitRunning("0")

	ctx, cancel := context.WithCancel(t.Context())
	var running errgroup.Group
	c := connect(t, s.adminURL)
	running.Go(func() error { return c.Execute(ctx, "", []string{statement}, func(int, int64) {}) })
	awaitRunning("1")
	cancel()
	acctest.ExpectError(t, running.Wait(), "canceled")
	awaitRunning("0")
}
