package mysql_test

import (
	"errors"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
)

func TestAccMySQL_throughTLS(t *testing.T) {
	t.Parallel()
	authority, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	stranger, err := sandbox.NewAuthority()
	acctest.Must(t, err)
	certificate, err := authority.Issue("admin")
	acctest.Must(t, err)
	s, _ := private(t, mysqlsandbox.Options{Authority: authority})
	s.exec("ALTER USER admin REQUIRE SUBJECT '/CN=admin'")

	// The block wins over the URL.
	workspace := suite.At(s.adminURL + "?ssl-mode=DISABLED").Workspace(t).
		Config(testAccUserConfig("app", "tls_option = \"SSL\"\n password = \"secret\"") + `
provider "datatier" {
  mysql {
    tls {
      ca_certificate     = file("ca.pem")
      client_certificate = file("client.pem")
      client_key         = file("client.key")
    }
  }
}`)
	for name, content := range map[string]string{
		"ca.pem": authority.PEM, "stranger.pem": stranger.PEM,
		"client.pem": certificate.PEM, "client.key": certificate.KeyPEM,
	} {
		acctest.Must(t, workspace.Write(name, content))
	}
	workspace.Apply()

	file := func(name string) string { return url.QueryEscape(filepath.Join(workspace.Dir, name)) }
	app := s.urlOf("app", "secret")
	for address, want := range map[string]string{
		app:                               "",
		app + "?sslMode=required":         "",
		app + "?ssl-ca=" + file("ca.pem"): "",
		app + "?ssl-mode=VERIFY_IDENTITY&ssl-ca=" + file("ca.pem"):                        "",
		s.adminURL + "?ssl-cert=" + file("client.pem") + "&ssl-key=" + file("client.key"): "",
		s.adminURL:                              "Access denied",
		app + "?ssl-mode=DISABLED":              "Access denied",
		app + "?ssl-ca=" + file("stranger.pem"): "x509",
		app + "?ssl-mode=VERIFY_IDENTITY":       "x509",
	} {
		c, err := mysql.New(client.NewSettings(address))
		acctest.Must(t, err)
		if err = c.Ping(t.Context()); want == "" {
			acctest.Must(t, err)
		} else {
			acctest.ExpectError(t, err, want)
		}
		c.Close()
	}
}

// The server refuses every prepared statement.
func TestAccMySQL_manyUsersOnFewConnections(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{Flags: []string{"--max-prepared-stmt-count=0"}})
	s.exec("ALTER USER admin WITH MAX_USER_CONNECTIONS 5")
	address, counter := counted(t, s.adminURL)

	workspace := suite.At(address).Workspace(t).Config(workload(t, "many", 400) + `
locals {
  server   = "default"
  password = "secret"
}

provider "datatier" {
  mysql {
    max_connections = 4
  }
}`)
	workspace.Apply("-parallelism=50")
	s.expect("200", "SELECT COUNT(*) FROM mysql.db WHERE User LIKE 'many%%'")
	applied := counter.Reset()
	workspace.Settled("-parallelism=50")
	if planned := counter.Reset(); applied.Peak > 4 || planned.Peak > 4 || planned.RoundTrips > 60 {
		t.Errorf("the apply took %+v, and the plan %+v", applied, planned)
	}
}

func TestAccMySQL_neverLocksItselfOut(t *testing.T) {
	t.Parallel()
	s := shared(t)
	user, role, inner := s.user(), s.role(), s.role()
	s.asAdmin().exec("GRANT RELOAD ON *.* TO %[1]s; GRANT %[1]s TO %[2]s", inner, role)
	s.exec("GRANT SELECT, UPDATE, CREATE USER ON *.* TO %[1]s WITH GRANT OPTION; "+
		"GRANT SELECT, INSERT ON shop.* TO %[1]s; GRANT PROCESS ON *.* TO %[2]s", user, role)
	s.asAdmin().exec("GRANT %[1]s TO %[2]s; SET DEFAULT ROLE %[1]s %[3]s %[2]s", role, user, s.pick("TO", "FOR"))
	before := s.grants(user)
	ctx, c, own := t.Context(), connect(t, s.urlOf(user, "secret")), mysql.UserAccount(user, "%")
	revoke := func(from mysql.Account, database, privilege string) error {
		return errorOf(c.RevokeGrant(ctx, mysql.Grant{
			Grantee: from, Target: mysql.Target{Database: database}, Privileges: mysql.Privileges{{Name: privilege}},
		}))
	}
	usual, locked := mysql.DefaultUserOptions(), mysql.DefaultUserOptions()
	locked.Locked = true

	for change, err := range map[string]error{
		"dropping its user":     errorOf(c.DropUser(ctx, own)),
		"locking its user":      c.AlterUser(ctx, own, locked, mysql.Credential{}),
		"changing its password": c.AlterUser(ctx, own, usual, mysql.Credential{Password: "other"}),
		"shadowing its user": c.CreateUser(ctx, mysql.UserAccount(user, "127.0.0.0/255.0.0.0"), usual,
			mysql.Credential{}),
		"revoking a global privilege": revoke(own, "*", "CREATE USER"),
		"revoking its only way in":    revoke(own, "shop", "INSERT"),
		"revoking from its role":      revoke(mysql.RoleAccount(role), "*", "PROCESS"),
		"dropping its role's role":    c.DropRole(ctx, inner),
		"leaving its role":            c.RevokeMembership(ctx, role, own),
		"dropping its role":           c.DropRole(ctx, role),
	} {
		if !errors.Is(err, client.ErrLockout) {
			t.Errorf("%s gives %v", change, err)
		}
	}
	s.expectGrants(user, before...)
	acctest.Must(t, c.AlterUser(ctx, own, usual, mysql.Credential{Password: "secret"}))
	acctest.Must(t, revoke(own, "shop", "SELECT"))
	s.expectLogin(user, 1, "secret")

	// A role that adds nothing to what the login holds itself can go.
	s.exec("GRANT PROCESS, RELOAD ON *.* TO %s", user)
	acctest.Must(t, c.DropRole(ctx, inner))
	acctest.Must(t, c.DropRole(ctx, role))
	acctest.ExpectError(t, c.CheckSetting(ctx, "init_connect", "nonsense"), "could lock the provider out")
	if s.mariaDB {
		return
	}

	acctest.Must(t, c.AlterUser(ctx, own, usual, mysql.Credential{Password: "second", RetainOld: true}))
	acctest.ExpectError(t, c.AlterUser(ctx, own, usual, mysql.Credential{Password: "third", RetainOld: true}),
		"present password first")
	acctest.ExpectError(t, c.AlterUser(ctx, own, usual, mysql.Credential{DiscardOld: true}), "present password first")
	acctest.Must(t, connect(t, s.urlOf(user, "second")).AlterUser(ctx, own, usual, mysql.Credential{DiscardOld: true}))
	s.expectLogin(user, 1, "second", "secret")
}

func TestAccMySQL_leastRightsReadEveryType(t *testing.T) {
	t.Parallel()
	s := shared(t)
	reader, user, role, database := s.user(), s.user(), s.role(), s.database()
	s.exec("GRANT SELECT ON mysql.* TO %[1]s; GRANT SHOW DATABASES ON *.* TO %[1]s", reader)
	s.asAdmin().exec("GRANT %[1]s TO %[2]s; SET DEFAULT ROLE %[1]s %[3]s %[2]s", role, user, s.pick("TO", "FOR"))
	ctx, c, account := t.Context(), connect(t, s.urlOf(reader, "secret")), mysql.UserAccount(user, "%")

	_, databaseErr := c.FindDatabase(ctx, database)
	_, roleErr := c.FindRole(ctx, role)
	_, membershipErr := c.FindMembership(ctx, role, account)
	defaults, defaultsErr := c.FindDefaultRoles(ctx, account)
	setting, settingErr := c.FindSetting(ctx, "port")
	acctest.Must(t, errors.Join(databaseErr, roleErr, membershipErr, defaultsErr, settingErr))
	s.expect(setting.Value, "SELECT @@port")
	expectDefaultRoles(s, user, defaults.Roles...)
}
