package export_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/export"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/names"
)

// These tests use a server in memory, to fix the exact text. Each service's conformance test exports a real one.

type thing struct{ kind, name, room, owner string }

type server struct {
	things []thing
	broken error
}

func (*server) Ping(context.Context) error { return nil }
func (*server) Close()                     {}

type model struct {
	Name     types.String `tfsdk:"name"`
	Room     types.String `tfsdk:"room"`
	Owner    types.String `tfsdk:"owner"`
	Lit      types.Bool   `tfsdk:"lit"`
	Password types.String `tfsdk:"password"`
}

func define(kind string) framework.Registration[*server] {
	return framework.Register("datatier_fake_"+kind, framework.Resource[*server, model, thing]{
		Schema: schema.Schema{Attributes: map[string]schema.Attribute{
			"name": attribute.RequiredString("Name."), "room": attribute.OptionalString("Room."),
			"owner": attribute.OptionalString("Owner."), "lit": attribute.Bool("Lit.", false),
		}},
		Key:     []string{"room", "name"},
		Secrets: secret.Set[thing]{{Name: "password", Required: kind == "person", Public: kind == "box"}},
		LivesOn: func(m *model) []hold.Path { return []hold.Path{{"datatier_fake_room", "", m.Room.ValueString()}} },
		Needs: func(m *model) []hold.Path {
			return []hold.Path{{"datatier_fake_person", hold.Any, m.Owner.ValueString()}}
		},
		Flatten: func(_ context.Context, found thing, m *model) error {
			m.Name, m.Room, m.Owner = types.StringValue(found.name), convert.StringOrNull(found.room), convert.StringOrNull(found.owner)
			return nil
		},
		List: func(ctx context.Context, s *server, _ framework.Filter) client.Listing[thing] {
			report.LeaveOut(ctx, "the cellar: it is locked")
			return client.Filter(client.Fetch(func() ([]thing, error) { return s.things, s.broken }),
				func(found thing) bool { return found.kind == kind })
		},
	})
}

func run(t testing.TB, s *server, options export.Options, variables ...string) (summary string, err error) {
	service := framework.NewServicePackage(framework.Service[*server]{
		Service:   names.Service{Name: "fake", Display: "Fake"},
		NewClient: func(client.Settings, framework.Options) (*server, error) { return s, nil },
	}, define("box"), define("person"), define("room"))
	var printed strings.Builder
	err = export.Run(t.Context(), options, conns.ParseEnvironment(append(variables, "DATATIER_FAKE_URL=fake://")),
		[]*framework.ServicePackage{service}, io.Discard, &printed)
	return printed.String(), err
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestRun_refersToTheRightOneOfSeveralWithOneName(t *testing.T) {
	dir := t.TempDir()
	summary, err := run(t, &server{things: []thing{
		{kind: "box", name: "shop", room: "shop", owner: "shop"},
		{kind: "box", name: "1 ${x}", room: "hall"},
		{kind: "room", name: "shop"},
		{kind: "person", name: "shop"},
	}}, export.Options{Out: dir})
	if err != nil {
		t.Fatal(err)
	}
	const want = `variable "fake_person_shop_password" {
  description = "The password of the person \"shop\"."
  type        = string
  sensitive   = true
  ephemeral   = true
}

resource "datatier_fake_box" "_1_x" {
  room = "hall"
  name = "1 $${x}"
}

resource "datatier_fake_box" "shop" {
  room  = datatier_fake_room.shop.name
  name  = "shop"
  owner = datatier_fake_person.shop.name
}

resource "datatier_fake_person" "shop" {
  name                = "shop"
  password_wo         = var.fake_person_shop_password
  password_wo_version = 1
}

resource "datatier_fake_room" "shop" {
  name = "shop"
}
`
	if got := read(t, dir, "fake.tf"); got != want {
		t.Errorf("got:\n%s", got)
	}
	if got := read(t, dir, "imports.tf"); !strings.Contains(got, "to = datatier_fake_box._1_x\n  id = \"hall,1 $${x}\"") {
		t.Errorf("got:\n%s", got)
	}
	if !strings.Contains(summary, "Wrote 4 resources") || strings.Count(summary, "the cellar") != 1 {
		t.Errorf("got:\n%s", summary)
	}
}

func TestRun_givesEveryResourceALabelOfItsOwnAndNoCycle(t *testing.T) {
	dir := t.TempDir()
	if _, err := run(t, &server{things: []thing{
		{kind: "room", name: "a-b", owner: "ann"}, {kind: "room", name: "a.b"}, {kind: "room", name: "a_b_2"},
		{kind: "person", name: "ann", room: "a-b"},
	}}, export.Options{Out: dir}, "DATATIER_FAKE_EU_URL=fake://"); err != nil {
		t.Fatal(err)
	}
	var addresses []string
	for line := range strings.Lines(read(t, dir, "imports.tf")) {
		if address, ok := strings.CutPrefix(line, "  to = "); ok && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	written := read(t, dir, "fake.tf")
	if len(addresses) != 8 || strings.Count(written, ".name\n") != 2 || strings.Count(written, `= "eu"`) != 4 {
		t.Errorf("got %q in:\n%s", addresses, written)
	}
}

func TestRun_leavesOutWhatLooksSecretOrIsNoText(t *testing.T) {
	dir := t.TempDir()
	things := []thing{
		{kind: "box", name: "/secrets/app"}, {kind: "room", name: "ze\u0301"},
		{kind: "room", name: "secretary", owner: "https://example.com/a@b"},
	}
	for i, text := range []string{`{"db":"postgres://app:hunter2@db/shop"}`, "host=db sslpassword=hunter2", `{"db_password": "hunter2"}`} {
		things = append(things, thing{kind: "room", name: strconv.Itoa(i), owner: text})
	}
	summary, err := run(t, &server{things: things}, export.Options{Out: dir})
	if err != nil || !strings.Contains(summary, "Wrote 1 resource ") || strings.Contains(summary+read(t, dir, "fake.tf"), "hunter2") ||
		strings.Count(summary, "its owner seems to hold") != 3 || !strings.Contains(summary, `/secrets/app": its name suggests`) ||
		!strings.Contains(summary, `ze\u0301": its name is not text`) {
		t.Errorf("got %v:\n%s", err, summary)
	}
}

func TestRun_takesAPrefixOfAnyPartOfTheKey(t *testing.T) {
	summary, err := run(t, &server{things: []thing{
		{kind: "box", name: "tools", room: "shop"}, {kind: "box", name: "shopping", room: "hall"},
		{kind: "box", name: "workshop", room: "hall"}, {kind: "box", name: "/secrets/app"},
	}}, export.Options{Out: t.TempDir(), Prefix: "shop"})
	if err != nil || !strings.Contains(summary, "Wrote 2 resources") || strings.Contains(summary, "/secrets/app") ||
		!strings.Contains(summary, "not limited to -prefix):\n  - the cellar") {
		t.Errorf("got %v:\n%s", err, summary)
	}
}

func TestRun_writesNothingWhenItFails(t *testing.T) {
	dir, full := filepath.Join(t.TempDir(), "new"), t.TempDir()
	if err := os.WriteFile(filepath.Join(full, "main.tf"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, test := range map[string]struct {
		export.Options
		broken error
	}{
		"listing datatier_fake_box: torn": {export.Options{Out: dir}, errors.New("torn")},
		"already has main.tf":             {export.Options{Out: full}, nil},
		`no service "fak"`:                {export.Options{Out: dir, Service: "fak"}, nil},
		"no such server":                  {export.Options{Out: dir, Server: "eu"}, nil},
	} {
		_, err := run(t, &server{broken: test.broken}, test.Options)
		left, _ := filepath.Glob(filepath.Join(full, "*"))
		if _, absent := os.Stat(dir); !strings.Contains(fmt.Sprint(err), want) || absent == nil || len(left) != 1 {
			t.Errorf("got %v and %q, want %q", err, left, want)
		}
	}
}
