package framework_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

// boxCount is large enough for Terraform to call in either order.
const boxCount = 20

func boxesConfig(label, shape string) string {
	return fmt.Sprintf(`
resource "datatier_fake_box" %q {
  count = %d
  name  = "box${count.index}"
  shape = %q
}
`, label, boxCount, shape)
}

func grantsConfig(label, rights string) string {
	return fmt.Sprintf(`
resource "datatier_fake_grant" %[1]q {
  count  = %[2]d
  box    = datatier_fake_box.all[count.index].name
  name   = %[1]q
  rights = split("", %[3]q)
}
`, label, boxCount, rights)
}

func (s *fakeServer) allHave(rights string) resource.TestCheckFunc {
	return func(*terraform.State) error {
		for i := range boxCount {
			found, err := s.find(fmt.Sprint("box", i))
			if got := strings.Join(slices.Sorted(slices.Values(found.Rights)), ""); err != nil || got != rights {
				return fmt.Errorf("box %d has the rights %q (%w), want %q", i, got, err, rights)
			}
		}
		return nil
	}
}

func TestAccRun_overlappingResourcesKeepEachOthersRights(t *testing.T) {
	server, suite := newFakeServer(t)
	boxes := boxesConfig("all", "round")
	suite.ParallelTest(t, nil,
		resource.TestStep{Config: boxes + grantsConfig("a", "rw") + grantsConfig("b", "rwx") + grantsConfig("c", "rd")},
		resource.TestStep{Config: boxes + grantsConfig("a", "rw") + grantsConfig("b", "x"), Check: server.allHave("rwx")},
		resource.TestStep{Config: boxes + grantsConfig("b", "r") + grantsConfig("d", "xw"), Check: server.allHave("rwx")},
	)
}

func TestAccRun_restoresDependentsOfAReplacedParent(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, nil,
		resource.TestStep{Config: boxesConfig("all", "round") + grantsConfig("a", "rw")},
		resource.TestStep{
			Config:           boxesConfig("all", "square") + grantsConfig("a", "rw"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionUpdate, "datatier_fake_grant.a[0]"),
			Check:            server.allHave("rw"),
		},
	)
}

func TestAccRun_refusesWhatOneApplyCannotMakeRight(t *testing.T) {
	server, suite := newFakeServer(t)
	grants := strings.ReplaceAll(grantsConfig("a", "r"), "datatier_fake_box.all[count.index].name", `"box${count.index}"`)
	applied := boxesConfig("all", "round") + grantsConfig("a", "r")
	suite.ParallelTest(
		t,
		nil,
		resource.TestStep{Config: applied},
		resource.TestStep{Config: boxesConfig("renamed", "round"), PlanOnly: true, ExpectError: says("moved block")},
		resource.TestStep{
			Config:      applied + boxesConfig("again", "round"),
			PlanOnly:    true,
			ExpectError: says("cannot both be true"),
		},
		resource.TestStep{Config: grants, PlanOnly: true, ExpectError: says("lives on it and is still declared")},
		resource.TestStep{Config: applied, Check: server.allHave("r")},
	)
}

// A destroy first plans the whole configuration, to refresh it. What that declares is never made.
func TestAccRun_destroySparesNothingForAResourceThatWasNeverApplied(t *testing.T) {
	server, suite := newFakeServer(t)
	boxes := strings.Replace(boxesConfig("all", "round"), "shape", "skip_destroy = true\n  shape", 1)
	suite.ParallelTest(t, server.allHave(""),
		resource.TestStep{Config: boxes + grantsConfig("b", "rw")},
		resource.TestStep{Config: boxes + grantsConfig("a", "r") + grantsConfig("b", "rw") + grantsConfig("c", "w"), Destroy: true},
	)
}
