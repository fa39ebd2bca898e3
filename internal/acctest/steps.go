package acctest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/querycheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Attributes are a resource's in state, in flat form: "name", "tags.#", "tags.0".
type Attributes = map[string]string

// ImportStep imports a resource of the step before by its ID, and compares the two
// states. ignore lists prefixes of the attributes that the server never returns.
func (s *Suite) ImportStep(address string, ignore ...string) resource.TestStep {
	flags := []string{names.AttrAdoptExisting, names.AttrAllowDataLoss, names.AttrForceDestroy, names.AttrSkipDestroy}
	return resource.TestStep{
		ResourceName:                         address,
		ImportState:                          true,
		ImportStateVerify:                    true,
		ImportStateVerifyIdentifierAttribute: s.identifier(address),
		ImportStateVerifyIgnore:              append(flags, ignore...),
		ImportStateIdFunc: func(state *terraform.State) (string, error) {
			attributes, err := attributesOf(state, address)
			return s.importID(address, attributes), err
		},
	}
}

// IdentityImportStep imports it with an import block that has its identity, and demands a plan with no change.
// Set ExpectNonEmptyPlan on it if the configuration has a secret or a flag such as force_destroy.
func IdentityImportStep(address string) resource.TestStep {
	return resource.TestStep{
		ResourceName:    address,
		ImportState:     true,
		ImportStateKind: resource.ImportBlockWithResourceIdentity,
		SkipFunc:        onOpenTofu,
	}
}

// ListStep runs the type's list resource with the arguments in config, and demands a result with that import ID.
// config must narrow the list to fewer than 1000 objects.
func ListStep(resourceType, config string, id ...string) resource.TestStep {
	return resource.TestStep{
		Query:    true,
		SkipFunc: onOpenTofu,
		Config: fmt.Sprintf(`
provider "datatier" {}

list %q "test" {
  provider         = datatier
  limit            = 1000
  include_resource = true

  config {
    %s
  }
}
`, resourceType, config),
		QueryResultChecks: []querycheck.QueryResultCheck{listed(importid.Format(id...))},
	}
}

// DisappearsStep applies config, has remove delete the resource behind Terraform's back, and demands a plan
// that creates it again.
func DisappearsStep(config, address string, remove func(Attributes) error) resource.TestStep {
	return resource.TestStep{
		Config:             config,
		Check:              Check(address, remove),
		ExpectNonEmptyPlan: true,
		ConfigPlanChecks: resource.ConfigPlanChecks{
			PostApplyPostRefresh: []plancheck.PlanCheck{plancheck.ExpectResourceAction(address, plancheck.ResourceActionCreate)},
		},
	}
}

// Plans demands that a step plans that action for each address.
func Plans(action plancheck.ResourceActionType, addresses ...string) resource.ConfigPlanChecks {
	var checks resource.ConfigPlanChecks
	for _, address := range addresses {
		checks.PreApply = append(checks.PreApply, plancheck.ExpectResourceAction(address, action))
	}
	return checks
}

// Expect demands the values of top-level attributes in state.
func Expect(address string, attributes map[string]knownvalue.Check) []statecheck.StateCheck {
	var checks []statecheck.StateCheck
	for name, check := range attributes {
		checks = append(checks, statecheck.ExpectKnownValue(address, tfjsonpath.New(name), check))
	}
	return checks
}

// Check passes a resource's attributes to check, which typically asks the server.
func Check(address string, check func(Attributes) error) resource.TestCheckFunc {
	return func(state *terraform.State) error {
		attributes, err := attributesOf(state, address)
		if err != nil {
			return err
		}
		return check(attributes)
	}
}

// CheckDestroy demands that find gives client.ErrNotFound for each resource of the type.
func CheckDestroy(resourceType string, find func(Attributes) error) resource.TestCheckFunc {
	return func(state *terraform.State) error {
		if _, known := resourceTypes.Load(resourceType); !known {
			return fmt.Errorf("there is no resource type %q", resourceType)
		}
		for address, instance := range state.RootModule().Resources {
			if instance.Type != resourceType || strings.HasPrefix(address, "data.") {
				continue
			}
			if err := find(instance.Primary.Attributes); !errors.Is(err, client.ErrNotFound) {
				return errors.Join(fmt.Errorf("%s is not gone", address), err)
			}
		}
		return nil
	}
}

// Sweep runs the service's sweepers on the suite's server, in the order that they ask for.
// It takes every test's objects, so a test that calls it must not be parallel.
func (s *Suite) Sweep(t testing.TB) {
	t.Helper()
	s.SweepAt(t, s.URL(t))
}

// SweepAt is Sweep on a test's own server. That spares what other tests made before they paused to run in parallel.
func (s *Suite) SweepAt(t testing.TB, url string) {
	t.Helper()
	waiting := s.Service.Sweepers(url)
	for len(waiting) > 0 {
		pending := map[string]bool{}
		for _, task := range waiting {
			pending[task.Type] = true
		}
		next := -1
		for i, task := range waiting {
			if !slices.ContainsFunc(task.After, func(other string) bool { return pending[other] }) {
				next = i
			}
		}
		if next < 0 {
			t.Fatalf("these sweepers wait for each other: %v", slices.Sorted(maps.Keys(pending)))
		}
		if err := waiting[next].Run(t.Context()); err != nil {
			t.Fatalf("sweeping %s: %v", waiting[next].Type, err)
		}
		waiting = slices.Delete(waiting, next, next+1)
	}
}

func onOpenTofu() (bool, error) { return OnOpenTofu(), nil }

func attributesOf(state *terraform.State, address string) (Attributes, error) {
	instance, ok := state.RootModule().Resources[address]
	if !ok {
		return nil, fmt.Errorf("%s is not in state", address)
	}
	return instance.Primary.Attributes, nil
}

func (s *Suite) key(address string) []string {
	resourceType, _, _ := strings.Cut(address, ".")
	return s.Service.Keys[resourceType]
}

// identifier is the attribute that the test library pairs imported resources by.
func (s *Suite) identifier(address string) string {
	key := s.key(address)
	if len(key) == 0 || slices.Contains(key, names.AttrName) {
		return names.AttrName
	}
	return names.AttrServer
}

func (s *Suite) importID(address string, attributes Attributes) string {
	var parts []string
	for _, name := range s.key(address) {
		var list []string
		for i := 0; attributes[fmt.Sprint(name, ".", i)] != ""; i++ {
			list = append(list, attributes[fmt.Sprint(name, ".", i)])
		}
		parts = append(parts, attributes[name]+importid.Format(list...))
	}
	return importid.Format(parts...)
}

// listed demands a query result with this display name.
type listed string

func (id listed) CheckQuery(_ context.Context, req querycheck.CheckQueryRequest, resp *querycheck.CheckQueryResponse) {
	var found []string
	for _, result := range req.Query {
		found = append(found, result.DisplayName)
	}
	if !slices.Contains(found, string(id)) {
		resp.Error = fmt.Errorf("%q is not among the results %q", id, found)
	}
}
