package framework_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const boxName = `a,"b"`

func boxConfig(arguments ...string) string {
	return fmt.Sprintf("resource \"datatier_fake_box\" \"test\" {\nname = %q\n%s\n}\n", boxName,
		strings.Join(arguments, "\n"))
}

func (s *fakeServer) wrote(want string) resource.TestCheckFunc {
	return func(*terraform.State) error {
		if got := s.takeWrites(); got != want {
			return fmt.Errorf("the server was sent %q, want %q", got, want)
		}
		return nil
	}
}

func (s *fakeServer) destroyed() resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_fake_box", func(attributes acctest.Attributes) error {
		_, err := s.find(attributes["name"])
		return err
	})
}

func TestAccResource_settles(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig(`max_age = "90s"`), Check: server.wrote("create")},
		suite.ImportStep(address, "max_age"),
		acctest.IdentityImportStep(address),
		acctest.ListStep("datatier_fake_box", `name_prefix = "a"`, boxName),
		resource.TestStep{Config: boxConfig(`max_age = "1m30s"`, `force_destroy = true`), Check: server.wrote("")},
		resource.TestStep{Config: boxConfig(`rule = "x"`), Check: server.wrote("update")},
		resource.TestStep{
			PreConfig: func() { server.edit(boxName, func(b *box) { b.Rule = "Y" }) },
			Config:    boxConfig(`rule = "x"`),
			Check:     server.wrote("update"),
		},
	)
}

// afterPlan runs between a step's plan and its apply.
type afterPlan func()

func (f afterPlan) CheckPlan(context.Context, plancheck.CheckPlanRequest, *plancheck.CheckPlanResponse) {
	f()
}

func TestAccResource_changeByHandAfterThePlanStaysDrift(t *testing.T) {
	server, suite := newFakeServer(t)
	config := boxConfig(`rule = "x"`, `password = "new"`)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: boxConfig(`rule = "x"`), Check: server.wrote("create")},
		resource.TestStep{
			Config: config,
			ConfigPlanChecks: resource.ConfigPlanChecks{
				PreApply: []plancheck.PlanCheck{afterPlan(func() { server.edit(boxName, func(b *box) { b.Rule = "Y" }) })},
			},
			Check:              server.wrote("password"),
			ExpectNonEmptyPlan: true,
		},
		resource.TestStep{Config: config, Check: server.wrote("update")},
	)
}

func TestAccResource_guardsData(t *testing.T) {
	server, suite := newFakeServer(t)
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{Config: boxConfig()},
		resource.TestStep{
			PreConfig:   func() { server.edit(boxName, func(b *box) { b.Items = 3 }) },
			Config:      boxConfig(`shape = "square"`, `force_destroy = true`),
			PlanOnly:    true,
			ExpectError: regexp.MustCompile(`(?s)Unable to Replace Fake Box.*changing\s+shape.*3\s+items`),
		},
		resource.TestStep{
			Config:      boxConfig(),
			Taint:       []string{address},
			ExpectError: says("Unable to Replace", "made again, and it holds 3 items", "untaint"),
		},
		resource.TestStep{
			PreConfig:        func() { server.edit(boxName, func(b *box) { b.Items = 0 }) },
			Config:           boxConfig(`shape = "square"`),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionReplace, address),
		},
	)
}

func TestAccResource_adoptsOnlyWhenAsked(t *testing.T) {
	server, suite := newFakeServer(t)
	server.edit(boxName, func(b *box) { b.Shape = "square" })
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{
			Config:      boxConfig(),
			ExpectError: regexp.MustCompile(`(?s)already\s+exists.*id = "\\"a,\\"\\"b\\"\\"\\""`),
		},
		resource.TestStep{
			Config:      boxConfig(`adopt_existing = true`),
			ExpectError: regexp.MustCompile(`(?s)cannot\s+be\s+adopted.*shape`),
		},
		resource.TestStep{
			Config: boxConfig(`adopt_existing = true`, `shape = "square"`, `rule = "x"`),
			Check:  server.wrote("update"),
		},
	)
}

func TestAccResource_sendsSecretsOnlyWhenDue(t *testing.T) {
	server, suite := newFakeServer(t)
	rotate := func() { server.edit(boxName, func(b *box) { b.Password = "by hand" }) }
	server.edit(boxName, func(b *box) { b.Shape, b.Password = "round", "original" })
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{
			Config: boxConfig(`password_wo = "first"`, `password_wo_version = 1`) + acctest.ImportBlock(
				address,
				`default,"a,""b"""`,
			),
			Check: server.wrote(""),
		},
		resource.TestStep{
			Config: boxConfig(`password_wo = "second"`, `password_wo_version = 1`, `rule = "x"`),
			Check:  server.wrote("update"),
		},
		resource.TestStep{
			Config: boxConfig(`password_wo = "second"`, `password_wo_version = 2`),
			Check:  server.wrote("password update"),
		},
		resource.TestStep{
			PreConfig: rotate,
			Config:    boxConfig(`password_wo = "second"`, `password_wo_version = 2`),
			Check:     server.wrote("password"),
		},
		resource.TestStep{
			PreConfig: rotate,
			Config:    boxConfig(`password_wo = "second"`, `password_wo_version = 2`, `ignore_password_drift = true`),
			Check:     server.wrote(""),
		},
		resource.TestStep{Config: boxConfig(`password = "plain"`), Check: server.wrote("password")},
		resource.TestStep{Config: boxConfig(), Check: server.wrote("")},
	)
}

func TestAccResource_finishesCreateWhoseReplyWasLost(t *testing.T) {
	server, suite := newFakeServer(t)
	server.afterWrite = client.Errorf(client.ErrUnreachable, "connection reset")
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{
			Config: boxConfig(`password_wo = "first"`, `password_wo_version = 1`),
			Check:  server.wrote("create password"),
		},
	)
}

func TestAccResource_keepsHalfMadeObjectInState(t *testing.T) {
	server, suite := newFakeServer(t)
	server.afterWrite = errors.New("cannot set hunter2")
	config := boxConfig(`password_wo = "hunter2"`, `password_wo_version = 1`)
	suite.ParallelTest(t, server.destroyed(),
		resource.TestStep{Config: config, ExpectError: regexp.MustCompile(`cannot\s+set\s+\[redacted\]`)},
		resource.TestStep{Config: config, ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionReplace, address)},
	)
}

func TestAccResource_survivesRenameWithoutMovedBlock(t *testing.T) {
	server, suite := newFakeServer(t)
	// create_before_destroy forces the order that would otherwise be a matter of chance.
	const createFirst = "lifecycle { create_before_destroy = true }"
	suite.ParallelTest(
		t,
		server.destroyed(),
		resource.TestStep{Config: boxConfig(createFirst, `adopt_existing = true`)},
		resource.TestStep{
			Config: boxConfig(createFirst, `adopt_existing = true`),
			Taint:  []string{address},
			Check:  server.wrote("create"),
		},
	)
}

func TestAccResource_skipDestroy(t *testing.T) {
	server, suite := newFakeServer(t)
	kept := func(*terraform.State) error {
		_, err := server.find(boxName)
		return err
	}
	suite.ParallelTest(
		t,
		kept,
		resource.TestStep{Config: boxConfig(`skip_destroy = true`)},
		resource.TestStep{
			Config:      boxConfig(`skip_destroy = true`, `shape = "square"`),
			ExpectError: regexp.MustCompile(`skip_destroy\s+keeps\s+the\s+old`),
		},
	)
}

func TestValidateSecrets(t *testing.T) {
	for config, want := range map[string]string{
		`{"name": "a", "password": "x"}`:                                               "",
		`{"name": "a", "password_wo": "x", "password_wo_version": 1}`:                  "",
		`{"name": "a", "password": ""}`:                                                "at least 1",
		`{"name": "a", "password_wo": "x"}`:                                            "together",
		`{"name": "a", "password_wo_version": 1}`:                                      "together",
		`{"name": "a", "password": "x", "password_wo": "x", "password_wo_version": 1}`: "only one",
	} {
		err := suite.Validate(t, "datatier_fake_box", config)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", config, err, want)
		}
	}
}
