package framework_test

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
)

func (s *fakeServer) set(change func(*fakeServer)) func() {
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		change(s)
	}
}

func TestAccResource_deleteThatDidNothingStaysInState(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig()},
		resource.TestStep{
			PreConfig:   server.set(func(s *fakeServer) { s.ignoresDeletes = true }),
			Config:      "# nothing",
			ExpectError: says("it is still there", "skip_destroy"),
		},
		// Had it left state, this would plan a create.
		resource.TestStep{
			PreConfig: server.set(func(s *fakeServer) { s.ignoresDeletes = false }), Config: boxConfig(), PlanOnly: true,
		},
	)
}

func TestAccResource_deleteOutlastsANodeThatLags(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig()},
		resource.TestStep{PreConfig: server.set(func(s *fakeServer) { s.staleReads = 2 }), Config: "# nothing"},
	)
}

func TestAccResource_namesAValueThatTheServerClamped(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig(`limit = 5`)},
		resource.TestStep{Config: boxConfig(`limit = 5000`), ExpectError: says("has 1000 for limit, in place of 5000")},
		resource.TestStep{Config: boxConfig(`limit = 1000`), PlanOnly: true},
	)
}

func TestAccResource_renameOntoATakenNameFailsThePlan(t *testing.T) {
	server, suite := newFakeServer(t)
	server.edit("taken", func(b *box) { b.Shape = "round" })
	renamed := func(arguments string) string {
		return strings.Replace(boxConfig(arguments), strconv.Quote(boxName), `"taken"`, 1)
	}
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig(), Check: server.wrote("create")},
		resource.TestStep{Config: renamed(""), PlanOnly: true, ExpectError: says(`the box "taken", which exists already`)},
		resource.TestStep{Config: renamed("adopt_existing = true"), Check: server.wrote("")},
	)
}

func TestAccResource_serverForcesADestroyAndNoReplacement(t *testing.T) {
	server, suite := newFakeServer(t)
	block := func(list string) string {
		return "provider \"datatier\" {\nfake {\nforce_destroy = " + list + "\n}\n}\n"
	}
	const listed = `["other", "a,\"b\""]`
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig()},
		resource.TestStep{
			PreConfig: server.fill(3), Config: block(`["other"]`), PlanOnly: true,
			ExpectError: says("it holds 3 items", regexp.QuoteMeta("force_destroy = "+listed)),
		},
		resource.TestStep{
			Config: block(listed) + boxConfig(`shape = "square"`), PlanOnly: true,
			ExpectError: says("changing shape replaces it, and it holds 3 items"),
		},
		resource.TestStep{Config: block(listed), Check: func(*terraform.State) error {
			if _, err := server.find(boxName); err == nil {
				return errors.New("the box is still there")
			}
			return nil
		}},
	)
}
