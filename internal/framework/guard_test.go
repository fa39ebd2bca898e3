package framework_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func (s *fakeServer) fill(items int) func() {
	return func() { s.edit(boxName, func(b *box) { b.Items = items }) }
}

func (s *fakeServer) failCounts(err error) func() {
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.countError = err
	}
}

func (s *fakeServer) holds(items int) resource.TestCheckFunc {
	return acctest.Check(address, func(acctest.Attributes) error {
		if found, err := s.find(boxName); err != nil || found.Items != items {
			return fmt.Errorf("the box holds %d items (%w), want %d", found.Items, err, items)
		}
		return nil
	})
}

// says matches phrases in order, however the CLI wraps them.
func says(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + strings.ReplaceAll(strings.Join(phrases, ".*"), " ", `\s+`))
}

func TestAccResource_discardsOnlyWithConsent(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig()},
		resource.TestStep{PreConfig: server.fill(20), Config: boxConfig(`limit = 20`), Check: server.holds(20)},
		resource.TestStep{
			Config:      boxConfig(`limit = 5`),
			PlanOnly:    true,
			ExpectError: says("the planned limit would discard 15 items", "allow_data_loss = true"),
		},
		resource.TestStep{
			Config: boxConfig(`limit = 5`, `allow_data_loss = true`, `force_destroy = true`),
			Check:  server.holds(5),
		},
	)
}

func TestAccResource_checksLossAgainBeforeTheWrite(t *testing.T) {
	server, suite := newFakeServer(t)
	denied := client.Errorf(client.ErrPermission, "no right to count")
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{Config: boxConfig(`force_destroy = true`)},
		resource.TestStep{
			Config:           boxConfig(`limit = 5`),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{afterPlan(server.fill(20))}},
			ExpectError:      says("would discard 15 items"),
		},
		// A login that may only plan gets its plan, but not the write.
		resource.TestStep{
			PreConfig:          server.failCounts(denied),
			Config:             boxConfig(`limit = 5`),
			PlanOnly:           true,
			ExpectNonEmptyPlan: true,
		},
		resource.TestStep{Config: boxConfig(`limit = 5`), ExpectError: says("could not be counted: no right")},
		resource.TestStep{
			PreConfig:   server.failCounts(errors.New("no leader")),
			Config:      boxConfig(`limit = 5`),
			PlanOnly:    true,
			ExpectError: says("could not be counted: no leader"),
		},
		resource.TestStep{
			PreConfig: server.failCounts(nil),
			Config:    boxConfig(`force_destroy = true`),
			Check:     server.holds(20),
		},
	)
}

func TestAccResource_adoptionThatDiscardsFailsThePlan(t *testing.T) {
	server, suite := newFakeServer(t)
	server.edit(boxName, func(b *box) { b.Shape, b.Items = "round", 20 })
	suite.ParallelTest(t, nil, resource.TestStep{
		Config:      boxConfig(`limit = 5`, `adopt_existing = true`),
		PlanOnly:    true,
		ExpectError: says("would discard 15 items"),
	})
}

func dialConfig(noun, name, value string) string {
	return fmt.Sprintf("resource \"datatier_fake_%s\" \"test\" {\nname = %q\nvalue = %q\n}\n", noun, name, value)
}

func TestAccResource_taintedStatementLeavesNoGap(t *testing.T) {
	server, suite := newFakeServer(t)
	server.dials["a"] = "original"
	suite.ParallelTest(t, server.wrote("delete:a=original"),
		resource.TestStep{Config: dialConfig("dial", "a", "1"), Check: server.wrote("create:a=1")},
		resource.TestStep{
			Config: dialConfig("dial", "a", "2"),
			Taint:  []string{"datatier_fake_dial.test"},
			Check:  server.wrote("update:a=2 create:a=2"),
		},
	)
}

func TestAccResource_swapLeavesNoGapAlsoAfterAFailure(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.wrote("delete:c="),
		resource.TestStep{Config: dialConfig("latch", "a", "1"), Check: server.wrote("create:a=1")},
		resource.TestStep{Config: dialConfig("latch", "b", "1"), Check: server.wrote("swap:b=1 swap:a=")},
		resource.TestStep{Config: dialConfig("latch", "c", "bad"), ExpectError: says("bad value")},
		resource.TestStep{Config: dialConfig("latch", "c", "2"), Check: server.wrote("swap:c=2 swap:b=")},
	)
}

func TestAccResource_marksCountOnlyOnOpaqueText(t *testing.T) {
	server, suite := newFakeServer(t)
	const marked = `verbatim:["x"]`
	suite.ParallelTest(t, nil, resource.TestStep{
		Config: dialConfig("dial", marked, marked) + boxConfig(
			fmt.Sprintf("password_wo = %q", marked),
			`password_wo_version = 1`,
		),
		Check: acctest.Check(address, func(acctest.Attributes) error {
			if found, _ := server.find(boxName); found.Password != marked || server.dials[marked] != `["x"]` {
				return fmt.Errorf("the server has the password %q and the dials %q", found.Password, server.dials)
			}
			return nil
		}),
	})
}
