package mysql_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	mysqlsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const userAddress = "datatier_mysql_user.test"

func TestAccMySQLUser_basic(t *testing.T) {
	s, name := shared(t), acctest.Identifier()
	options := `
  locked                   = true
  password_lifetime_days   = 90
  tls_option               = "specified"
  tls_subject              = "/CN=it's"
  tls_issuer               = "/CN=CA"
  max_user_connections     = 1
  max_connections_per_hour = 2
  max_queries_per_hour     = 3
  max_updates_per_hour     = 4
` + s.pick(`description = "it's \"ours\" \\ ä"`+"\nfailed_login_attempts = 5\npassword_lock_days = 6",
		`max_statement_time = "1500ms"`)
	const stored = "SELECT CONCAT_WS('|', ssl_type, x509_subject, x509_issuer, max_user_connections, max_connections, " +
		"max_questions, max_updates, %s) FROM mysql.user WHERE User = '%s'"
	own := s.pick("User_attributes->>'$.metadata.comment'", "NULLIF(max_statement_time, 0)")
	expectDefaults := check(func() {
		s.expect("|||0|0|0|0", stored, own, name)
		s.expectLogin(name, 0, "")
		acctest.NewOutput(t, s.value("SHOW CREATE USER %s", name)).Omits("FAILED_LOGIN_ATTEMPTS")
	})

	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		resource.TestStep{Config: testAccUserConfig(name, ""), Check: expectDefaults},
		resource.TestStep{
			Config:           testAccUserConfig(name, options),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, userAddress),
			Check: check(func() {
				s.expect("SPECIFIED|/CN=it's|/CN=CA|1|2|3|4|"+s.pick(`it's "ours" \ ä`, "1.500000"), stored, own, name)
				acctest.NewOutput(t, s.value("SHOW CREATE USER %s", name)).
					Says("ACCOUNT LOCK", "INTERVAL 90 DAY",
						s.pick("FAILED_LOGIN_ATTEMPTS 5 PASSWORD_LOCK_TIME 6", "MAX_STATEMENT_TIME"))
			}),
		},
		acctest.IdentityImportStep(userAddress),
		resource.TestStep{Config: testAccUserConfig(name, ""), Check: expectDefaults},
		suite.ImportStep(userAddress),
	)
}

func TestAccMySQLUser_disappears(t *testing.T) {
	s, name := shared(t), acctest.Identifier()
	suite.ParallelTest(t, testAccCheckUserDestroy(t),
		acctest.DisappearsStep(testAccUserConfig(name, ""), userAddress,
			func(acctest.Attributes) error { return s.try("DROP USER %s", name) }))
}

func TestAccMySQLUser_awkwardPasswordsStaySecret(t *testing.T) {
	t.Parallel()
	const password = `it's\pä"$1`
	generalLog := filepath.Join(t.TempDir(), "general.log")
	s, _ := private(t, mysqlsandbox.Options{
		Flags: []string{"--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES", "--general-log", "--general-log-file=" + generalLog},
	})
	// MySQL's salts hold control bytes. Of many, one surely does.
	var hash string
	for unprintable := false; !unprintable; {
		s.exec("DROP USER IF EXISTS model; CREATE USER model IDENTIFIED BY 'from-hash'")
		hash = s.value("SELECT authentication_string FROM mysql.user WHERE User = 'model'")
		unprintable = s.mariaDB || strings.ContainsFunc(hash, func(r rune) bool { return r < ' ' })
	}

	workspace := suite.At(s.adminURL).Workspace(t).Config(testAccUserConfig(`o'b\rien`, writeOnly(password, 1)) + fmt.Sprintf(`
resource "datatier_mysql_user" "hashed" {
  name                     = "hashed"
  password_hash_wo         = "0x%X"
  password_hash_wo_version = 1
}`, hash))
	workspace.Env["TF_LOG_PROVIDER"], workspace.Env["TF_LOG_PATH"] = "trace", filepath.Join(workspace.Dir, "log")
	output := workspace.Apply()
	s.expectLogin(`o'b\rien`, 1, password, "")
	s.expectLogin("hashed", 1, "from-hash", "")
	workspace.Settled()

	logged, err := os.ReadFile(generalLog)
	acctest.Must(t, err)
	if !strings.Contains(string(logged), "hashed") || !strings.Contains(workspace.Read("log"), "ApplyResourceChange") {
		t.Fatal("the logs do not cover the apply")
	}
	for place, text := range map[string]string{
		"general log": string(logged), "log": workspace.Read("log"),
		"state": workspace.Read("terraform.tfstate"), "output": output.Text,
	} {
		if strings.Contains(text, "pä") {
			t.Errorf("the password is in the %s", place)
		}
	}

	c := connect(t, s.adminURL)
	acctest.Must(t, c.CreateUser(t.Context(), mysql.UserAccount("plain", "%"), mysql.DefaultUserOptions(), mysql.Credential{
		Password: password, AsText: true,
	}))
	s.expectLogin("plain", 1, password)
}

func TestAccMySQLUser_passwordDrift(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t).Config(testAccUserConfig(name, writeOnly("ours", 1)))
	workspace.Apply()
	s.exec("ALTER USER %s IDENTIFIED BY 'theirs'", name)
	workspace.Apply().Says("1 changed")
	s.expectLogin(name, 1, "ours", "theirs")

	s.exec("ALTER USER %s IDENTIFIED BY 'theirs'", name)
	workspace.Config(testAccUserConfig(name,
		writeOnly("ours", 1)+"ignore_password_drift = true\n max_user_connections = 9")).Apply()
	s.expectLogin(name, 1, "theirs", "ours")

	s.exec("ALTER USER %s IDENTIFIED %s", name, s.pick("BY 'ours' RETAIN CURRENT PASSWORD",
		"VIA mysql_native_password USING PASSWORD('ours') OR mysql_native_password USING PASSWORD('theirs')"))
	s.expectLogin(name, 2, "ours", "theirs")
	workspace.Config(testAccUserConfig(name, writeOnly("next", 2))).Apply()
	s.expectLogin(name, 1, "next", "ours", "theirs")
	workspace.Destroy()
}

func TestAccMySQLUser_rotationWithoutDowntime(t *testing.T) {
	t.Parallel()
	s, name := shared(t), acctest.Identifier()
	workspace := suite.Workspace(t)
	configure := func(password string, version int, retain bool) *acctest.Workspace {
		return workspace.Config(testAccUserConfig(name,
			writeOnly(password, version)+fmt.Sprint("retain_old_password = ", retain)))
	}
	if s.mariaDB {
		configure("A", 1, true).Fail("plan").Says("not supported by MariaDB")
		return
	}
	configure("A", 1, true).Apply()

	stop := keepRunning(t, func() error { return s.runAs(name, "A", "DO 1") })
	configure("B", 2, true).Apply()
	// Sending the same password again, or repairing it, must not push out the old one.
	configure("B", 3, true).Apply()
	s.exec("ALTER USER %s IDENTIFIED BY 'theirs'", name)
	workspace.Apply().Says("1 changed")
	stop()
	s.expectLogin(name, 2, "A", "B", "theirs")

	configure("B", 3, false).Apply()
	s.expectLogin(name, 1, "B", "A")
	workspace.Settled()
	workspace.Destroy()
}

func TestAccMySQLUser_plugins(t *testing.T) {
	t.Parallel()
	s, _ := private(t, mysqlsandbox.Options{})
	s.exec("%s", s.pick("INSTALL PLUGIN auth_socket SONAME 'auth_socket.so'", "INSTALL SONAME 'auth_ed25519'"))
	c, account := connect(t, s.adminURL), mysql.UserAccount("app", "%")
	alter := func(credential mysql.Credential) error {
		return c.AlterUser(t.Context(), account, mysql.DefaultUserOptions(), credential)
	}
	socket, other := s.pick("auth_socket", "unix_socket"), s.pick("sha256_password", "ed25519")

	acctest.Must(t, c.CreateUser(t.Context(), account, mysql.DefaultUserOptions(), mysql.Credential{
		Plugin: socket, AuthString: "deploy",
	}))
	s.expect(socket+" deploy", "SELECT CONCAT(plugin, ' ', authentication_string) FROM mysql.user WHERE User = 'app'")
	acctest.ExpectError(t, alter(mysql.Credential{Password: "first"}), "stores no password")
	acctest.ExpectError(t, alter(mysql.Credential{Plugin: other}), "needs the password")

	// Lengths around those of a digest take different paths through the hash.
	for _, length := range []int{1, 31, 32, 33, 64, 200} {
		password := strings.Repeat("x", length)
		acctest.Must(t, alter(mysql.Credential{Plugin: other, Password: password}))
		s.expectLogin("app", 1, password, password+"x", "")
	}

	if s.mariaDB {
		s.exec("ALTER USER app IDENTIFIED VIA unix_socket OR mysql_native_password USING PASSWORD('first')")
		acctest.Must(t, alter(mysql.Credential{Password: "second"}))
		s.expectLogin("app", 1, "second", "first")
		if shown := s.value("SHOW CREATE USER app"); !strings.Contains(shown, "unix_socket OR") {
			t.Errorf("the other method is gone: %s", shown)
		}
		s.exec("INSTALL SONAME 'simple_password_check'")
		acctest.ExpectError(t, alter(mysql.Credential{Password: "Strong-enough-1"}), "set send_password_as_text")
	} else {
		s.exec("INSTALL COMPONENT 'file://component_validate_password'")
	}
	acctest.ExpectError(t, alter(mysql.Credential{Password: "weak", AsText: true}), "password policy")
	acctest.Must(t, alter(mysql.Credential{Password: "Strong-enough-1", AsText: true}))
	s.expectLogin("app", 1, "Strong-enough-1")

	workspace := suite.At(s.adminURL).Workspace(t)
	arguments := writeOnly("Strong-enough-2", 1) + "send_password_as_text = true\n" +
		s.pick("retain_old_password = true\n", "")
	workspace.Config(testAccUserConfig("moved", arguments)).Apply()
	workspace.Config(testAccUserConfig("moved", arguments+`auth_plugin = "`+other+`"`)).Apply()
	s.expect(other, "SELECT plugin FROM mysql.user WHERE User = 'moved'")
	s.expectLogin("moved", 1, "Strong-enough-2")
	workspace.Settled()
	if s.mariaDB {
		acctest.ExpectError(t, c.CheckPlugin(t.Context(), "sha256_password"), "does not have the plugin")
		return
	}
	rotation := mysql.Credential{Plugin: "caching_sha2_password", Password: "Strong-enough-3", RetainOld: true}
	acctest.ExpectError(t, alter(rotation), "set retain_old_password = false")
	rotation.RetainOld, rotation.DiscardOld = false, true
	acctest.Must(t, alter(rotation))
	s.expectLogin("app", 1, "Strong-enough-3", "Strong-enough-1")
}

func TestAccMySQLUser_neverOpenedUnasked(t *testing.T) {
	t.Parallel()
	s := shared(t)
	locked, encrypted, passwordless := s.user(), s.user(), s.user()
	s.exec("ALTER USER %s ACCOUNT LOCK; ALTER USER %s REQUIRE SSL; ALTER USER %s IDENTIFIED BY '' ACCOUNT LOCK",
		locked, encrypted, passwordless)
	workspace := suite.Workspace(t)
	adopt := func(lock bool, tls, lastArguments string) *acctest.Workspace {
		return workspace.Config(testAccUserConfig(passwordless, "adopt_existing = true\n"+lastArguments) + fmt.Sprintf(`
resource "datatier_mysql_user" "locked" {
  name           = %[1]q
  locked         = %[2]t
  adopt_existing = true
}

resource "datatier_mysql_user" "encrypted" {
  name           = %[3]q
  tls_option     = %[4]q
  adopt_existing = true
}`, locked, lock, encrypted, tls))
	}
	adopt(false, "NONE", "locked = true").Fail("plan").Says("adopting it would unlock it", "adopting it would demand less")
	adopt(true, "X509", "locked = true").Apply()

	adopt(false, "NONE", "").Fail("plan").SaysOnce("Error:").Says("anyone could log in")
	adopt(false, "NONE", `password = "first"`).Apply()
	s.expectLogin(passwordless, 1, "first", "")
	s.expectLogin(locked, 1, "secret")
}

func TestUser_invalid(t *testing.T) {
	for arguments, want := range map[string]string{
		`"name": "a "`:            "must not end in a space",
		`"name": "a", "host": ""`: "must be a host name",
		`"name": "a", "password": "first", "password_hash": "*AB"`:         "either a password or its hash",
		`"name": "a", "auth_plugin": "caching_sha2_password "`:             "no space or accent",
		`"name": "a", "password_hash": "0xZZ"`:                             "hexadecimal",
		`"name": "a", "password": "first", "auth_plugin": "auth_socket"`:   "stores no password",
		`"name": "a", "auth_plugin": "ed25519", "auth_string": "a-digest"`: "use password_hash",
		`"name": "a", "tls_subject": "/CN=a"`:                              "SPECIFIED",
		`"name": "a", "tls_option": "SPECIFIED"`:                           "at least one of",
		`"name": "a", "max_statement_time": "1ns"`:                         "whole microseconds",
	} {
		acctest.ExpectError(t, suite.Validate(t, "datatier_mysql_user", "{"+arguments+"}"), want)
	}
}

// keepRunning repeats an application's request until stop is called, and demands that none fails.
func keepRunning(t *testing.T, request func() error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running errgroup.Group
	running.Go(func() error {
		for ticks := time.Tick(20 * time.Millisecond); ; <-ticks {
			if err := request(); err != nil || ctx.Err() != nil {
				return err
			}
		}
	})
	return func() {
		t.Helper()
		cancel()
		acctest.Must(t, running.Wait())
	}
}

func writeOnly(password string, version int) string {
	return fmt.Sprintf("password_wo = %s\n password_wo_version = %d\n", acctest.Quote(password), version)
}

func testAccCheckUserDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_user", func(attributes acctest.Attributes) error {
		_, err := service.FindUser(t.Context(), connect(t, suite.LoginURL(t)),
			mysql.UserAccount(attributes["name"], attributes["host"]))
		return err
	})
}

func testAccUserConfig(name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_mysql_user" "test" {
  name = %[1]q
  %[2]s
}
`, name, arguments)
}
