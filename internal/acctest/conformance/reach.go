package conformance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/tunnel"
	"github.com/datatier/terraform-provider-datatier/names"
)

func (s Service) tunnels(t *testing.T) {
	r := s.newRig(t, 6)
	closed := r.closedAddress("localhost")
	routes := tunnel.Routes{closed: r.login.Host}
	bastion, err := tunnel.StartBastion(r.box, routes)
	acctest.Must(t, err)
	proxy, err := tunnel.StartProxy(r.box, routes)
	acctest.Must(t, err)

	r.connect(closed, bastion.Block())
	r.create()
	before := bastion.Connections()
	r.Settled()
	if got := bastion.Connections() - before; got != 1 {
		t.Errorf("a plan made %d SSH connections, want 1", got)
	}

	r.connect(closed, fmt.Sprintf("proxy_url = %q", proxy.URL()))
	r.destroy()
	for _, requested := range [][]string{bastion.Requested(), proxy.Requested()} {
		if !slices.Equal(requested, []string{closed}) {
			t.Errorf("the tunnel was asked for %q, want only %q with its name unresolved", requested, closed)
		}
	}
}

// passwordCommand has the command print a stale token first, and reads the whole trace log.
func (s Service) passwordCommand(t *testing.T) {
	const stale = "stale-token-0123"
	r := s.newRig(t, 10)
	password, _ := r.login.User.Password()
	username := r.login.User.Username()
	r.login.User = nil
	acctest.Must(t, r.Write("token", password+"\r\n"))
	const script = "echo run >> runs\nif [ $(wc -l < runs) -eq 1 ]; then echo " + stale + "; else cat token; fi\n"
	acctest.Must(t, r.Write("token.sh", script))
	r.connect(r.relay.Address, fmt.Sprintf("username = %q\npassword_command = [\"sh\", \"token.sh\"]", username))

	r.Env["TF_LOG"], r.Env["TF_LOG_PATH"] = "trace", filepath.Join(r.Dir, "log")
	r.Succeed("plan", "-out=plan")
	acctest.Must(t, r.Write("runs", ""))
	output := r.create("plan")
	if runs := strings.Count(r.Read("runs"), "\n"); runs != 2 {
		t.Errorf("the command ran %d times in the apply, want once and once more after the refusal", runs)
	}
	log := r.Read("log")
	if !strings.Contains(log, "Retrying") {
		t.Error("the log lacks the provider's own lines")
	}
	for _, secret := range []string{stale, password, acctest.Password, "it's a"} {
		if strings.Contains(log+output.Text+r.Read("terraform.tfstate"), secret) {
			t.Errorf("the secret %q is in the log, the output or the state", secret)
		}
	}
	delete(r.Env, "TF_LOG")
	delete(r.Env, "TF_LOG_PATH")
	r.destroy()
}

// serverInSameRun has a server whose URL is unknown at plan, and which accepts connections late.
func (s Service) serverInSameRun(t *testing.T) {
	r := s.newRig(t, 4)
	resources := r.resources
	configure := func(generation int) {
		r.resources = resources + fmt.Sprintf(`
resource "terraform_data" "server" {
  input            = %s
  triggers_replace = %d
}
`, acctest.Quote(r.urlAt(r.relay.Address)), generation)
		r.configure(r.block("terraform_data.server.output", `connect_timeout = "5m"`))
	}

	configure(1)
	acctest.Must(t, r.relay.Set(relay.Down))
	r.Succeed("plan", "-out=plan")
	r.whileRunning("apply", []string{"plan"}, r.awaitRetry, func(func()) { acctest.Must(t, r.relay.Set(relay.Up)) })
	r.expectOnServer(r.size)

	configure(2)
	output := r.Succeed("plan").Says(`Server Not Refreshed`, `1 to add, 0 to change, 1 to destroy`)
	output.Omits("more similar warning")
	configure(1)
	r.destroy()
}

func (s Service) fleet(t *testing.T) {
	r := s.newRig(t, 4)
	service := s.Suite.Service
	unused, err := relay.Start(r.box, r.login.Host)
	acctest.Must(t, err)
	fleet := func(size int, settings string) {
		r.configure(fmt.Sprintf(`
dynamic %[1]q {
  for_each = range(%[2]d)
  content {
    name = "shard-${%[1]s.key}"
    url  = %[1]s.key == 19 ? %[3]s : %[4]s
    %[5]s
  }
}`, service.Name, size, acctest.Quote(r.urlAt(r.relay.Address)), acctest.Quote(r.urlAt(unused.Address)), settings))
	}

	r.server = "shard-19"
	fleet(20, "")
	r.create()
	state, resources := r.Read("terraform.tfstate"), r.resources

	r.resources = ""
	fleet(19, "")
	r.Fail("plan").Says(`server named "shard-19"`, service.Variable("shard-19", names.SettingURL)).
		Says(`"shard-18"`, `takes two applies`)

	r.relay.Reset()
	fleet(20, "decommissioned = true")
	r.Apply().Says(`was forgotten, not deleted`, fmt.Sprint(r.size, " destroyed"))
	r.expectOnServer(r.size)
	if dialled := r.relay.Counts().Connections + unused.Counts().Connections; dialled != 0 {
		t.Errorf("%d connections went to servers that are unused or decommissioned", dialled)
	}

	acctest.Must(t, r.Write("terraform.tfstate", state))
	r.resources = resources
	fleet(20, "")
	r.destroy()
}

// readOnlyPlan is large enough for the listings to be shared, which such a login may not be allowed.
func (s Service) readOnlyPlan(t *testing.T) {
	r := s.newRig(t, 16)
	r.create()
	reader := r.block(acctest.Quote(s.Reader(t, r.prefix)), `connect_timeout = "1m"`)
	r.configure(reader)
	r.Settled()

	s.Damage(t, r.prefix)
	r.Succeed("plan").Says(`0 to add, 1 to change, 0 to destroy`)
	r.Fail("apply").Says(`Unable to Update`)

	r.connect(r.relay.Address, "")
	r.destroy()
}

// malformedURL only parses: configuring dials nothing.
func (s Service) malformedURL(t *testing.T) {
	scheme, _, _ := strings.Cut(s.Suite.LoginURL(t), "://")
	for _, address := range []string{
		scheme + "://admin:s3cr3t%zz@127.0.0.1:1",
		scheme + "://admin:s3cr3t/rest@127.0.0.1:1",
		scheme + "://admin:s3cr3t@127.0.0.1:port",
		scheme + "x://admin:s3cr3t@127.0.0.1:1",
		"admin:s3cr3t@127.0.0.1:1\x7f",
	} {
		config := strings.ReplaceAll(fmt.Sprintf(`{%q: [{"url": %q}]}`, s.Suite.Service.Name, address), `\x7f`, `\u007f`)
		if err := s.Suite.Configure(t, config); err == nil || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q: want an error without the password, got: %v", address, err)
		}
	}
}
