// Package conformance holds the tests and the benchmark that every service must
// pass alike: data safety, upgrades, adoption, lock-out, random edits, tunnels,
// tokens, fleets, outages, cut connections and awkward names.
package conformance

import (
	"cmp"
	"fmt"
	"net/url"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/model"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Service is what the shared tests need to know about a service. Its functions use
// the raw driver, and undo what they do through t.Cleanup.
type Service struct {
	// Suite's login is a URL with one host, a user and a password that the server checks.
	// A client given that URL must not wander off to an address that the server advertises.
	Suite *acctest.Suite
	// Workload returns the configuration of n typical resources, n being even, in two layers:
	// roles and their grants, queues and their bindings. It uses count, and depends_on between
	// the layers, as Terraform takes quadratic time over references to instances. Every name starts
	// with prefix, and every resource has `server = local.server`. It makes any parent that they need.
	// If the service has accounts and they are typical, they have `password_wo = local.password`.
	Workload func(t testing.TB, prefix string, n int) string
	// Count returns how many of a workload's n resources are on the server.
	Count func(t testing.TB, prefix string) int
	// Damage changes one of a workload's objects by hand, in a way that an update repairs.
	Damage func(t testing.TB, prefix string)
	// Reader returns the URL of a login with exactly the least rights that a plan of the workload needs.
	Reader func(t testing.TB, prefix string) string
	// Crowd quickly makes n other objects of the workload's kinds, beside it. Only the benchmark calls it.
	Crowd func(t testing.TB, prefix string, n int)
	// NoListing is for a server that can only read the workload's second layer one by one, and says why.
	NoListing string
	// Names returns a case for each type that has a name of its own.
	Names func(t *testing.T) []NameCase

	// Data has an edit for each attribute that can affect data, and Unrelated lists all the other attributes.
	Data      []DataCase
	Unrelated []Unrelated
	// Upgrade sets up the test of the state that the last release wrote.
	Upgrade func(t *testing.T) UpgradeCase
	// Unreleased says that the last release lacks the service, so that there is no state to upgrade and no speed to compare.
	Unreleased bool
	// Lockout sets up the test of changes to the provider's own account.
	// A service that manages no accounts says why in NoAccounts instead.
	Lockout    func(t *testing.T) LockoutCase
	NoAccounts string
	// Secrets has a failing write for each write-only attribute.
	Secrets []SecretCase
	// Exports each make a messy server by hand, to be exported and built again.
	Exports map[string]func(t *testing.T) ExportCase
	// Model sets up one run of random edits.
	Model func(t *testing.T) model.Model
}

// Run runs the shared tests, as subtests of one that must not be parallel.
func (s Service) Run(t *testing.T) {
	// These need no server, so they run with the unit tests too.
	t.Run("attributes", s.attributes)
	t.Run("writeOnlyAttributes", s.secretsListed)
	// Alone, because it demands that nothing else on the server changes.
	t.Run("awkwardNames", s.awkwardNames)
	// Alone, because it takes many of the server's connections.
	t.Run("cutLogins", s.cutLogins)
	for name, test := range map[string]func(*testing.T){
		"data":             s.data,
		"upgrade":          s.upgrade,
		"secrets":          s.secrets,
		"exports":          s.exports,
		"killedCLI":        s.killedCLI,
		"lockout":          s.lockout,
		"model":            s.model,
		"tunnels":          s.tunnels,
		"passwordCommand":  s.passwordCommand,
		"serverInSameRun":  s.serverInSameRun,
		"fleet":            s.fleet,
		"readOnlyPlan":     s.readOnlyPlan,
		"outages":          s.outages,
		"cutConnections":   s.cutConnections,
		"sharedListing":    s.sharedListing,
		"malformedURL":     s.malformedURL,
		"interruptedApply": s.interruptedApply,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (s Service) model(t *testing.T) {
	acctest.PreCheck(t)
	if s.Model == nil {
		t.Fatal("the service needs a Model")
	}
	model.Test{Suite: s.Suite, Model: s.Model, Workspace: s.workspace}.Run(t)
}

// rig is a workload in a workspace, with a relay in front of the server.
type rig struct {
	*acctest.Workspace
	t         testing.TB
	service   Service
	box       *sandbox.Sandbox
	relay     *relay.Relay
	login     *url.URL
	prefix    string
	size      int
	resources string
	server    string
}

func (s Service) newRig(t testing.TB, size int) *rig {
	t.Helper()
	return s.newRigIn(t, s.Suite.Workspace(t), size)
}

func (s Service) newRigIn(t testing.TB, workspace *acctest.Workspace, size int) *rig {
	t.Helper()
	login, err := url.Parse(s.Suite.LoginURL(t))
	acctest.Must(t, err)
	r := &rig{Workspace: workspace, t: t, service: s, box: acctest.Sandbox(t), login: login, size: size}
	r.prefix = acctest.Identifier()
	r.relay, err = relay.Start(r.box, login.Host)
	acctest.Must(t, err)
	r.resources = s.Workload(t, r.prefix, size)
	r.Env["TF_VAR_password"] = acctest.Password
	r.connect(r.relay.Address, "")
	return r
}

// urlAt is the login's URL with another host.
func (r *rig) urlAt(host string) string {
	moved := *r.login
	moved.Host = host
	return moved.String()
}

// connect configures the server at host, with more settings.
func (r *rig) connect(host, settings string) {
	r.t.Helper()
	r.configure(r.block(acctest.Quote(r.urlAt(host)), settings))
}

func (r *rig) block(urlExpression, settings string) string {
	return fmt.Sprintf("%s {\n url = %s\n %s\n}\n", r.service.Suite.Service.Name, urlExpression, settings)
}

func (r *rig) configure(blocks string) {
	r.t.Helper()
	provider := fmt.Sprintf("provider %q {\n%s\n}\n", names.Provider, blocks)
	r.Config(preamble(cmp.Or(r.server, names.DefaultServer)) + provider + r.resources)
}

// workspace returns one for a case's own suite, or else for the service's, that has what preamble needs.
func (s Service) workspace(t testing.TB, own *acctest.Suite) *acctest.Workspace {
	t.Helper()
	workspace := cmp.Or(own, s.Suite).Workspace(t)
	workspace.Env["TF_VAR_password"] = acctest.Password
	acctest.Must(t, workspace.Write("preamble.tf", preamble(names.DefaultServer)))
	return workspace
}

// preamble declares what a workload refers to.
func preamble(server string) string {
	return fmt.Sprintf(`
variable "password" {
  type      = string
  ephemeral = true
}

locals {
  server   = %q
  password = var.password
}
`, server)
}

func (r *rig) expectOnServer(want int) {
	r.t.Helper()
	if got := r.service.Count(r.t, r.prefix); got != want {
		r.t.Fatalf("the server has %d of the workload's objects, want %d", got, want)
	}
}

func (r *rig) create(arguments ...string) acctest.Output {
	r.t.Helper()
	output := r.Apply(arguments...)
	r.expectOnServer(r.size)
	return output
}

func (r *rig) destroy(arguments ...string) {
	r.t.Helper()
	r.Destroy(arguments...)
	r.expectOnServer(0)
}

func (r *rig) closedAddress(host string) string {
	r.t.Helper()
	port, err := r.box.Port()
	acctest.Must(r.t, err)
	return fmt.Sprint(host, ":", port)
}
