package postgresql_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

const (
	accessPolicyAddress = "datatier_postgresql_access_policy.test"

	readersPolicy = `
  creators = ["$OWNER"]

  grant {
    role                = "$READERS"
    database_privileges = ["CONNECT"]
    schemas             = ["sales"]
    schema_privileges   = ["USAGE"]
    table_privileges    = ["SELECT"]
    except              = ["cards"]
  }

  grant {
    role             = "$READERS"
    schemas          = ["sales"]
    objects          = ["notes"]
    table_privileges = ["INSERT"]
  }
`
)

var readersRights = []string{
	"$READERS database CONNECT", "$READERS sales USAGE", "$READERS sales.orders SELECT", "$READERS sales.notes SELECT",
	"$READERS sales.notes INSERT", "$READERS default:$OWNER:r:sales SELECT",
}

func TestAccPostgreSQLAccessPolicy_basic(t *testing.T) {
	t.Parallel()
	s := newStore(t, shared)
	s.exec("ALTER SCHEMA public OWNER TO $OWNER")
	objectCase{
		store: s, suite: suite, kind: "access_policy", id: []string{"$DB"},
		config: s.resource("access_policy.test", `grant {
				role              = "$APP"
				schemas           = ["sales"]
				schema_privileges = ["USAGE"]
				objects           = ["orders", "Line.Items"]
				table_privileges  = ["ALL"]
			}`),
		facts: "SELECT has_database_privilege('$APP', '$DB', 'CONNECT') WHERE has_table_privilege('$APP', 'sales.orders', 'DELETE')",
		want:  "f",
	}.basic()
}

func TestAccPostgreSQLAccessPolicy_disappears(t *testing.T) {
	t.Parallel()
	v := newVault(t, shared)
	workspace := v.workspace().Config(v.policy(""))
	workspace.Apply()
	v.expectRights()
	v.exec("GRANT CONNECT ON DATABASE $DB TO $STRANGER")
	workspace.Succeed("plan").Says(v.fill(`- "$STRANGER has CONNECT on database $DB"`))
	shared.exec(t, "", "DROP DATABASE %s WITH (FORCE)", v.database)
	if planned := workspace.Succeeded("plan").Planned; planned[accessPolicyAddress] != "create" {
		t.Errorf("the plan is %v", planned)
	}
}

func TestAccPostgreSQLAccessPolicy_migrationsAndChangesByHand(t *testing.T) {
	t.Parallel()
	planner := shared.newRole(t)
	v := newVault(t, shared)
	workspace := v.workspace().Config(v.policy(readersPolicy) + v.fill(`
resource "datatier_postgresql_role_members" "readers" {
  role    = "$READERS"
  members = ["$APP"]
}`))
	workspace.Apply().Says("Access Will Be Revoked", "public has CONNECT, TEMPORARY on database", "public has EXECUTE on procedure")
	v.expectRights(readersRights...)
	shared.execAs(t, v.app, v.database, "TABLE sales.orders")
	acctest.ExpectError(t, shared.try(t, v.stranger, v.database, "SELECT"), "permission denied for database")

	// A login that only plans must not take the administrator's way in for drift.
	v.exec(`SET ROLE $OWNER; CREATE TABLE sales.later (id int GENERATED ALWAYS AS IDENTITY); CREATE VIEW sales.sums AS SELECT 1;
		CREATE FUNCTION sales.late() RETURNS int RETURN 1; CREATE SCHEMA archive; CREATE TABLE archive.old ()`)
	v.exec(fmt.Sprintf("GRANT CONNECT ON DATABASE $DB TO %s; ALTER ROLE %[1]s SET default_transaction_read_only = on", planner))
	login := workspace.Env["DATATIER_POSTGRESQL_URL"]
	workspace.Env["DATATIER_POSTGRESQL_URL"] = shared.loginURL(t, planner, rolePassword, "")
	workspace.Settled()
	workspace.Env["DATATIER_POSTGRESQL_URL"] = login

	v.exec(`SET ROLE $OWNER; DROP TABLE sales.cards; CREATE TABLE sales.cards (); GRANT SELECT ON sales.orders TO $STRANGER;
		REVOKE INSERT ON sales.notes FROM $READERS; SET ROLE $ADMIN; GRANT $READERS TO $STRANGER`)
	workspace.Apply().Says("0 added, 2 changed", v.fill("$READERS has SELECT on table sales.cards"),
		v.fill("$STRANGER has SELECT on table sales.orders"), v.fill("$READERS lacks INSERT on table sales.notes"),
		v.fill("$STRANGER is a member of $READERS"), planner+" has CONNECT")
	v.expectRights(slices.Concat(readersRights, []string{"$READERS sales.later SELECT", "$READERS sales.sums SELECT"})...)
	v.expect("f", "SELECT pg_has_role('$STRANGER', '$READERS', 'MEMBER')")

	v.exec("GRANT UPDATE ON sales.orders TO $STRANGER")
	workspace.Destroy()
	v.expectRights("$STRANGER sales.orders UPDATE")
	v.expect("f|t", "SELECT pg_has_role('$APP', '$READERS', 'MEMBER'), has_database_privilege('$ADMIN', '$DB', 'CONNECT')")
}

func TestAccPostgreSQLAccessPolicy_takesNothingOverUnasked(t *testing.T) {
	t.Parallel()
	v := newVault(t, shared)
	workspace := v.workspace().Config(v.policy(readersPolicy))
	v.exec("GRANT $READERS TO $STRANGER")
	app, reader, owner := v.session(v.app), v.session(v.stranger), v.session(v.owner)
	workspace.Fail("plan").Says("is in use by .*"+v.app, "public has CONNECT", "adopt_existing = true")

	v.exec("GRANT SELECT (number) ON sales.cards TO $STRANGER")
	workspace.Fail("plan").Says("already has other access", v.fill("$STRANGER has SELECT on column sales.cards.number"))

	misspelled := strings.NewReplacer(`"notes"`, `"nots"`, `"cards"`, `"card"`).Replace(readersPolicy)
	before := v.rights()
	workspace.Config(v.policy("adopt_existing = true\n"+misspelled)).Fail("apply").
		Says(`table "nots" in schema sales does not exist`, "Check the spelling", `Exception Names No Object .* "card", for`)
	v.expectRights(before...)

	workspace.Config(v.policy("adopt_existing = true\n"+readersPolicy)).Apply().
		Says(v.fill("Access Will Be Revoked .* $STRANGER has SELECT on column sales.cards.number"),
			v.fill(`Sessions Will End .* does not let \["$APP"\] connect`))
	v.expectRights(readersRights...)
	if app("SELECT") == nil {
		t.Error("a session that came in through public goes on")
	}
	acctest.Must(t, errors.Join(reader("SELECT"), owner("SELECT")))
}

func TestAccPostgreSQLAccessPolicy_keepsExceptionsClosed(t *testing.T) {
	t.Parallel()
	v := newVault(t, shared)
	config := func(except string) string { return v.policy(strings.Replace(readersPolicy, `"cards"`, except, 1)) }
	workspace := v.workspace()
	workspace.Config(config(`"Cards"`)).Fail("plan").Says(`"Cards" differs only in letter case from table sales.cards`, "Correct except")
	workspace.Config(config(`"cards", "later"`)).Apply().Says(`Exception Names No Object .* "later", for`)

	// The default privileges open it, so nothing else differs.
	v.exec(`SET ROLE $OWNER; CREATE TABLE sales."Later" ()`)
	workspace.Fail("plan").Says(`"later" differs only in letter case`)

	v.exec(`DROP TABLE sales."Later"; ALTER TABLE sales.cards RENAME TO wallets`)
	renamed := v.fill(`"cards" kept $READERS from what is now table sales.wallets`)
	workspace.Fail("plan").Says(renamed)
	v.exec("SET ROLE $OWNER; CREATE TABLE sales.cards ()")
	workspace.Fail("plan", "-replace="+accessPolicyAddress).Says(renamed)
	workspace.Config(config(`"cards", "wallets"`)).Apply()
	v.expectRights(readersRights...)

	v.exec("DROP TABLE sales.wallets; REVOKE SELECT ON sales.orders FROM $READERS")
	workspace.Succeed("plan").Says(`Exception Names No Object .* "wallets", for`)
}

func TestAccPostgreSQLAccessPolicy_switchesWithSingleGrants(t *testing.T) {
	t.Parallel()
	v := newVault(t, shared)
	var singles, forget string
	for address, arguments := range map[string]string{
		"grant.connect": "object_type = \"database\"\nprivileges = [\"CONNECT\"]",
		"grant.usage":   "object_type = \"schema\"\nschema = \"sales\"\nprivileges = [\"USAGE\"]",
		"grant.read":    "object_type = \"table\"\nschema = \"sales\"\nobjects = [\"orders\", \"notes\"]\nprivileges = [\"SELECT\"]",
		"default_privileges.read": "object_type = \"table\"\nschema = \"sales\"\nowner = \"$OWNER\"\n" +
			"privileges = [\"SELECT\"]",
	} {
		singles += v.fill(v.resource(address, "role = \"$READERS\"\n"+arguments))
		forget += fmt.Sprintf("removed {\nfrom = datatier_postgresql_%s\nlifecycle { destroy = false }\n}\n", address)
	}
	workspace := v.workspace().Config(singles)
	workspace.Apply()
	workspace.Config(singles + v.policy(readersPolicy)).Fail("plan").Says("cannot both be true")

	// From here, a statement that leaves the role without its access fails.
	v.exec(`CREATE FUNCTION information_schema.no_gap() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
			ASSERT has_table_privilege('$READERS', 'sales.orders', 'SELECT') AND has_schema_privilege('$READERS', 'sales', 'USAGE')
				AND has_database_privilege('$READERS', '$DB', 'CONNECT') AND EXISTS (
					SELECT FROM pg_default_acl, aclexplode(defaclacl) WHERE grantee = '$READERS'::regrole), 'a gap';
		END $$;
		CREATE EVENT TRIGGER no_gap ON ddl_command_end EXECUTE FUNCTION information_schema.no_gap()`)
	workspace.Config(forget + v.policy(readersPolicy)).Apply().Omits("Missing for a Moment")
	v.exec("DROP FUNCTION information_schema.no_gap CASCADE")
	v.expectRights(readersRights...)

	// Without removed blocks, the old resources' deletes must not undo the new ones.
	workspace.Config(singles).Apply()
	v.expectRights(slices.DeleteFunc(slices.Clone(readersRights), func(right string) bool {
		return strings.HasSuffix(right, "INSERT")
	})...)
	workspace.Config(v.policy(readersPolicy)).Apply()
	v.expectRights(readersRights...)
}

func TestAccPostgreSQLAccessPolicy_followsItsParents(t *testing.T) {
	t.Parallel()
	name := acctest.Identifier()
	config := func(roles ...string) string {
		return fmt.Sprintf(`
resource "datatier_postgresql_role" "test" {
  for_each = toset(split(",", %[2]q))
  name     = "%[1]s_${each.key}"
}

resource "datatier_postgresql_database" "test" {
  name = %[1]q
}

resource "datatier_postgresql_schema" "test" {
  database = datatier_postgresql_database.test.name
  name     = "api"
}

resource "datatier_postgresql_access_policy" "test" {
  database = datatier_postgresql_database.test.name
  dynamic "grant" {
    for_each = datatier_postgresql_role.test
    content {
      role                = grant.value.name
      database_privileges = ["connect"]
      schemas             = [datatier_postgresql_schema.test.name]
      schema_privileges   = ["usage"]
    }
  }
}`, name, strings.Join(roles, ","))
	}
	expect := func(want string) {
		t.Helper()
		shared.expect(t, want, name, `SELECT substr(rolname, length('%s_') + 1), has_database_privilege(oid, '%[1]s', 'CONNECT'),
			has_database_privilege(oid, '%[1]s', 'TEMP'), has_schema_privilege(oid, 'api', 'USAGE')
			FROM pg_roles WHERE starts_with(rolname, '%[1]s') ORDER BY 1`, name)
	}
	workspace := suite.Workspace(t).Config(config("a", "b"))
	if output := workspace.Apply().Omits("Will Be Revoked"); shared.major(t) < 15 {
		workspace.Settled().Says("Access Remains .* public has CREATE, USAGE on schema public")
	} else {
		output.Omits("Access Remains")
	}
	for _, parent := range []string{`role.test["a"]`, "schema.test", "database.test"} {
		workspace.Apply("-replace=datatier_postgresql_" + parent)
		expect("a|t|f|t; b|t|f|t")
	}

	// Terraform drops the role before it updates the policy.
	workspace.Config(config("b", "c")).Apply()
	expect("b|t|f|t; c|t|f|t")
	workspace.Destroy()
	expectNoTenants(t, shared, name)
}

func TestPostgreSQLAccessPolicy_validation(t *testing.T) {
	t.Parallel()
	const tables = `"schemas": ["s"], "table_privileges": ["SELECT"]`
	for block, want := range map[string]string{
		tables: "",
		`"all_schemas": true, "routine_privileges": ["all"]`: "",
		`"schemas": [], "table_privileges": ["SELECT"]`:      "",
		`"table_privileges": ["SELECT"]`:                     "needs schemas",
		`"schemas": ["s"], "schema_privileges": ["SELECT"]`:  "not a privilege on a schema",
		`"schemas": ["pg_catalog"]`:                          "system schema",
		`"schemas": ["s"], "objects": ["t"]`:                 "objects needs",
		tables + `, "all_schemas": true`:                     "either schemas or all_schemas",
		tables + `, "objects": []`:                           "objects is empty",
		tables + `, "objects": ["t"], "columns": []`:         "columns is empty",
		tables + `, "columns": ["c"]`:                        "columns needs objects",
		tables + `, "objects": ["t"], "creators": ["o"]`:     "takes no creators",
		tables + `, "with_grant_option": true`:               "not to public",

		`"schemas": ["s"], "table_privileges": ["DELETE"], "objects": ["t"], "columns": ["c"]`: "not a privilege on a column",
	} {
		err := suite.Validate(t, "datatier_postgresql_access_policy", `{"database": "d", "grant": [{"role": "public", `+block+`}]}`)
		if want == "" {
			acctest.Must(t, err)
		} else {
			acctest.ExpectError(t, err, want)
		}
	}
}
