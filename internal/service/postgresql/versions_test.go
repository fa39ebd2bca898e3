package postgresql_test

import (
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	pgsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
)

func TestAccPostgreSQL_planRefusesWhatTheOldestVersionLacks(t *testing.T) {
	t.Parallel()
	s := newStore(t, startCluster(t, pgsandbox.Options{Version: "14"}))
	const grantee = "role = \"$APP\"\n"
	report := s.workspace().Config(s.block("database.icu", "name = \"icu\"\nlocale_provider = \"icu\"") +
		s.block("role_membership.set", "granted_role = \"$OWNER\"\nmember = \"$APP\"\nwith_set_option = false") +
		s.block("database.builtin", "name = \"builtin\"\nlocale_provider = \"builtin\"") +
		s.block("role_membership.inherit", "granted_role = \"$APP\"\nmember = \"$OWNER\"\nwith_inherit_option = false") +
		s.block("grant.parameter", grantee+"object_type = \"parameter\"\nobjects = [\"work_mem\"]\nprivileges = [\"SET\"]") +
		s.resource("grant.maintain", grantee+`object_type = "table"
			schema     = "sales"
			privileges = ["maintain"]
			exclusive  = false`) +
		s.resource("default_privileges.large", grantee+"owner = \"$OWNER\"\nobject_type = \"large_object\"\nprivileges = []") +
		s.resource("publication.schemas", "name = \"feed\"\nschemas = [\"sales\"]") +
		s.resource("subscription.parallel", `name = "feed"
			conninfo     = "dbname=$DB"
			publications = ["feed"]
			streaming    = "parallel"`) +
		s.resource("setting.newer", "name = \"transaction_timeout\"\nvalue = \"1s\"")).Report("plan")
	if len(report.Errors) != 10 {
		t.Errorf("want a refusal for each of 10 resources:\n%s", report)
	}
	for _, refusal := range report.Errors {
		acctest.NewOutput(t, refusal.Detail).Says(`PostgreSQL 14\.\d+`)
	}
}
