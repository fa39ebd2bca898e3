package postgresql_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccPostgreSQLCloseConnections_basic(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	first, second, owner := s.session(s.app), s.session(s.app), s.session(s.owner)
	elsewhere := openSession(t, shared.loginURL(t, s.app, rolePassword, ""))

	progress, err := s.invoke("close_connections", `"role": "$APP"`)
	acctest.Must(t, err)
	expectLines(t, progress, s.fill(`^Closing the connections of role "$APP" to database "$DB"`), `^Closed 2 connections$`)
	if first("SELECT") == nil || second("SELECT") == nil {
		t.Error("a session of the role is still open")
	}
	acctest.Must(t, owner("SELECT"))
	acctest.Must(t, elsewhere.Ping(t.Context()))

	_, err = s.invoke("close_connections", `"timeout": 60`)
	acctest.Must(t, err)
	if owner("SELECT") == nil {
		t.Error("a session in the database is still open")
	}
	acctest.Must(t, elsewhere.Ping(t.Context()))
}

func TestAccPostgreSQLCloseConnections_errors(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	superuser := s.session("")
	_, err := s.invoke("close_connections", `"role": null`)
	acctest.ExpectError(t, err, "Only a superuser can end a superuser's")
	acctest.Must(t, superuser("SELECT"))
	_, err = s.invoke("close_connections", `"role": "nobody"`)
	acctest.ExpectError(t, err, `role "nobody" does not exist`)
	_, err = suite.Invoke(t.Context(), t, "datatier_postgresql_close_connections", "{}")
	acctest.ExpectError(t, err, "At least one of")
}
