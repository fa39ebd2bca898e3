package mysql_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mysql"
)

const roleAddress = "datatier_mysql_role.test"

func TestAccMySQLRole_basic(t *testing.T) {
	s, name := shared(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		resource.TestStep{
			Config: testAccRoleConfig_basic(name),
			Check: check(func() {
				s.expect("Y", "SELECT %s FROM mysql.user WHERE User = '%s'", s.pick("account_locked", "is_role"), name)
			}),
		},
		suite.ImportStep(roleAddress),
	)
}

func TestAccMySQLRole_disappears(t *testing.T) {
	s, name := shared(t), acctest.Name()
	suite.ParallelTest(t, testAccCheckRoleDestroy(t),
		acctest.DisappearsStep(testAccRoleConfig_basic(name), roleAddress,
			func(acctest.Attributes) error { return s.try("DROP ROLE `%s`", name) }))
}

func TestAccMySQLRole_neverTakesAUser(t *testing.T) {
	t.Parallel()
	s := shared(t)
	c, user := connect(t, s.adminURL), s.user()
	if err := c.DropRole(t.Context(), user); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("dropping a user as a role gives %v", err)
	}
	err := c.SetMembership(t.Context(), mysql.Membership{Role: s.role(), Member: mysql.RoleAccount(user)})
	acctest.ExpectError(t, err, "role .* does not exist")
	s.expectLogin(user, 1, "secret")
	s.expectGrants(user)
}

func testAccCheckRoleDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_mysql_role", func(attributes acctest.Attributes) error {
		_, err := service.FindRole(t.Context(), connect(t, suite.LoginURL(t)), attributes["name"])
		return err
	})
}

func testAccRoleConfig_basic(name string) string {
	return fmt.Sprintf(`resource "datatier_mysql_role" "test" { name = %[1]q }`, name)
}
