// Package acctest holds what the acceptance tests of all services share.
package acctest

import (
	"context"
	"crypto/rand"
	"log"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
	"github.com/datatier/terraform-provider-datatier/internal/provider/core"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/names"
)

// CLIVariable chooses the CLI: "tofu", or else Terraform.
const CLIVariable = "DATATIER_TEST_CLI"

// Password has what breaks careless quoting.
const Password = `it's a "pä\ss" $1%`

const gcPercent = 400

// chosenCLI is read before Main clears the environment.
var chosenCLI = os.Getenv(CLIVariable)

// resourceTypes holds those of every suite. A state need not have the type that CheckDestroy is given,
// so only this tells it that the name is misspelt.
var resourceTypes sync.Map

// Suite is one service's provider and the server that its tests share.
type Suite struct {
	Service *framework.ServicePackage

	box    *sandbox.Sandbox
	server func() (string, error)
	login  func(testing.TB) string
	env    conns.Environment
}

// NewSuite returns a suite whose server starts when a test first needs it,
// unless DATATIER_TEST_<SERVICE>_URL names one.
func NewSuite(service *framework.ServicePackage, server sandbox.Service) *Suite {
	suite := &Suite{Service: service, box: &sandbox.Sandbox{}, env: conns.Environment{}}
	suite.server = sync.OnceValues(func() (string, error) {
		if url := os.Getenv(service.TestVariable(names.SettingURL)); url != "" {
			return url, nil
		}
		return server.Start(context.Background(), suite.box)
	})
	suite.login = suite.URL
	for resourceType := range service.Keys {
		resourceTypes.Store(resourceType, true)
	}
	return suite
}

// Main is a service's TestMain. When a Workspace's CLI starts the test binary, it serves the provider instead.
func (s *Suite) Main(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
		core.SetUpProcess()
		core.EndWithParent()
		if err := core.New("test", conns.ParseEnvironment(os.Environ()), s.Service).Serve(shortcut.NewChecked); err != nil {
			log.Fatal(err)
		}
		return
	}
	Main(m, s.box)
}

// Main runs a package's tests, and closes box when they end or are interrupted.
func Main(m *testing.M, box *sandbox.Sandbox) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-interrupts
		sandbox.CloseAll()
		os.Exit(1)
	}()
	defer box.Close()

	if os.Getenv(resource.EnvTfAcc) != "" {
		if err := prepareEnvironment(box); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// prepareEnvironment points terraform-plugin-testing at the CLI, and removes what could point anything at a
// real server.
func prepareEnvironment(box *sandbox.Sandbox) error {
	program, err := CLI().Locate(context.Background())
	if err != nil {
		return err
	}
	if program, err = cliForSteps(box, program); err != nil {
		return err
	}
	for name := range conns.ParseEnvironment(os.Environ()) {
		ours := strings.HasPrefix(name, "DATATIER_TEST_") || name == sandbox.CacheVariable ||
			strings.HasPrefix(name, "TF_ACC") || strings.HasPrefix(name, "TF_LOG")
		if cli.IsForeign(name) && !ours {
			_ = os.Unsetenv(name)
		}
	}
	// Unlike the provider, this process holds servers too, so it gets no memory limit.
	core.QuietLibraries()
	debug.SetGCPercent(gcPercent)
	// The CLI runs for a moment, thousands of times, so collecting its garbage is wasted.
	variables := map[string]string{
		"TF_ACC_TERRAFORM_PATH": program,
		"TF_CLI_CONFIG_FILE":    os.DevNull,
		"CHECKPOINT_DISABLE":    "1",
		"GOGC":                  strconv.Itoa(gcPercent),
	}
	if OnOpenTofu() {
		variables["TF_ACC_PROVIDER_HOST"] = "registry.opentofu.org"
	}
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// OnOpenTofu reports whether the tests run on OpenTofu, which has no actions, identities or queries.
func OnOpenTofu() bool { return chosenCLI == cli.OpenTofu.Name }

// CLI returns the CLI that the tests run on.
func CLI() sandbox.Program {
	if OnOpenTofu() {
		return cli.OpenTofu
	}
	return cli.Terraform
}

// PreCheck skips an acceptance test unless TF_ACC is set. That is the only reason to skip one.
func PreCheck(t testing.TB) {
	t.Helper()
	if os.Getenv(resource.EnvTfAcc) == "" {
		t.Skip("acceptance tests need TF_ACC=1: run make testacc")
	}
}

// Sandbox returns a sandbox for a test's own servers.
func Sandbox(t testing.TB) *sandbox.Sandbox {
	t.Helper()
	PreCheck(t)
	box := &sandbox.Sandbox{}
	t.Cleanup(box.Close)
	return box
}

// Sandbox returns the sandbox that lasts as long as the suite, for a server that several tests share.
func (s *Suite) Sandbox() *sandbox.Sandbox { return s.box }

// URL returns the most privileged login of the shared server.
func (s *Suite) URL(t testing.TB) string {
	t.Helper()
	PreCheck(t)
	url, err := s.server()
	Must(t, err)
	return url
}

// LoginURL returns the URL of the provider's default server.
func (s *Suite) LoginURL(t testing.TB) string {
	t.Helper()
	return s.login(t)
}

// As returns a suite whose provider logs in with another URL, such as a cloud-like administrator's.
func (s *Suite) As(login func(testing.TB) string) *Suite {
	other := *s
	other.login = login
	return &other
}

// At is As for a URL that is known.
func (s *Suite) At(url string) *Suite {
	return s.As(func(testing.TB) string { return url })
}

// WithEnv returns a suite whose provider sees one more environment variable.
func (s *Suite) WithEnv(name, value string) *Suite {
	other := *s
	other.env = maps.Clone(s.env)
	other.env[name] = value
	return &other
}

// ParallelTest runs steps beside other tests, and then checkDestroy.
func (s *Suite) ParallelTest(t *testing.T, checkDestroy resource.TestCheckFunc, steps ...resource.TestStep) {
	t.Helper()
	resource.ParallelTest(t, s.TestCase(t, checkDestroy, steps...))
}

// TestCase is for a test that needs more settings, has called t.Parallel itself, or must run alone.
func (s *Suite) TestCase(
	t *testing.T,
	checkDestroy resource.TestCheckFunc,
	steps ...resource.TestStep,
) resource.TestCase {
	t.Helper()
	environment := s.environment(t)
	var running *core.Provider
	stop := func() {
		if running != nil {
			running.Close()
		}
	}
	t.Cleanup(stop)
	return resource.TestCase{
		PreCheck:     func() { PreCheck(t) },
		CheckDestroy: checkDestroy,
		Steps:        steps,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			// Each command gets a provider, which must end as its process would.
			names.Provider: func() (tfprotov6.ProviderServer, error) {
				stop()
				running = core.New("test", environment, s.Service)
				return shortcut.NewChecked(running), nil
			},
		},
	}
}

func (s *Suite) environment(t testing.TB) conns.Environment {
	t.Helper()
	PreCheck(t)
	environment := conns.Environment{s.Service.Variable(names.DefaultServer, names.SettingURL): s.login(t)}
	maps.Copy(environment, s.env)
	return environment
}

// Name returns a random name that sweepers take.
func Name() string { return "tf-acc-" + strings.ToLower(rand.Text()[:8]) }

// Identifier is Name for where a hyphen is not allowed.
func Identifier() string { return strings.ReplaceAll(Name(), "-", "_") }

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually repeats check until it succeeds, and ends the test if it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	Must(t, sandbox.Await(context.Background(), what, func(context.Context) error { return check() }))
}
