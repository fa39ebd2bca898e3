package framework_test

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/names"
)

// The frame's tests use a server in memory, because they must fail it at
// exact moments and count what it is sent. Each service tests the same on real ones.

const address = "datatier_fake_box.test"

var (
	fakeService = names.Service{Name: "fake", Display: "Fake"}
	fakeServers sync.Map
	suite       = acctest.NewSuite(framework.NewServicePackage(
		framework.Service[*fakeServer]{Service: fakeService, URLDescription: "Any.", NewClient: dialFake},
		framework.Register("datatier_fake_box", newBoxResource()),
		framework.Register("datatier_fake_grant", newGrantResource()),
		framework.Register("datatier_fake_dial", newDialResource(framework.Statement)),
		framework.Register("datatier_fake_latch", newDialResource(framework.Named)),
	), sandbox.Service{})
)

func TestMain(m *testing.M) { suite.Main(m) }

type box struct {
	Name, Shape, Rule, Password string
	MaxAge                      semantic.Duration
	Items                       int
	Limit                       int64
	Rights                      []string
}

type fakeServer struct {
	mutex  sync.Mutex
	boxes  map[string]box
	writes []string
	// afterWrite is returned, once, by the next write that has been carried out.
	afterWrite error
	// countError fails every count.
	countError     error
	ignoresDeletes bool
	// staleReads is how many reads will still find the box that was deleted last.
	staleReads int
	deleted    box
	dials      map[string]string
}

func newFakeServer(t *testing.T) (*fakeServer, *acctest.Suite) {
	server := &fakeServer{boxes: map[string]box{}, dials: map[string]string{}}
	fakeServers.Store(t.Name(), server)
	return server, suite.At(t.Name())
}

func dialFake(settings client.Settings, _ framework.Options) (*fakeServer, error) {
	found, _ := fakeServers.Load(settings.URL)
	server, ok := found.(*fakeServer)
	if !ok {
		return nil, client.Errorf(nil, "no such fake")
	}
	return server, nil
}

func (*fakeServer) Ping(context.Context) error { return nil }
func (*fakeServer) Close()                     {}

func (s *fakeServer) edit(name string, change func(*box)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edited := s.boxes[name]
	edited.Name = name
	change(&edited)
	s.boxes[name] = edited
}

func (s *fakeServer) write(what, name string, change func(*box)) error {
	s.edit(name, change)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.afterWrite
	s.writes, s.afterWrite = append(s.writes, what), nil
	return err
}

func (s *fakeServer) find(name string) (box, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.deleted.Name == name && s.staleReads > 0 {
		s.staleReads--
		return s.deleted, nil
	}
	found, ok := s.boxes[name]
	if !ok {
		return box{}, client.ErrNotFound
	}
	return found, nil
}

func (s *fakeServer) count(name string) (int64, error) {
	found, err := s.find(name)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return int64(found.Items), cmp.Or(err, s.countError)
}

// takeWrites returns the writes since the last call.
func (s *fakeServer) takeWrites() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	writes := strings.Join(s.writes, " ")
	s.writes = nil
	return writes
}

type boxModel struct {
	Name     types.String      `tfsdk:"name"`
	Shape    types.String      `tfsdk:"shape"`
	Rule     types.String      `tfsdk:"rule"`
	MaxAge   semantic.Duration `tfsdk:"max_age"`
	Password types.String      `tfsdk:"password"`
	Limit    types.Int64       `tfsdk:"limit"`
	Items    types.Int64       `tfsdk:"items"`
}

func newBoxResource() framework.Type[*fakeServer] {
	store := func(plan *boxModel) func(*box) {
		return func(b *box) {
			b.Shape, b.Rule = plan.Shape.ValueString(), strings.ToUpper(plan.Rule.ValueString())
			if b.Limit = min(plan.Limit.ValueInt64(), 1000); b.Limit > 0 {
				b.Items = min(b.Items, int(b.Limit))
			}
			b.MaxAge = convert.DurationValue(convert.Duration(plan.MaxAge))
		}
	}
	setPassword := func(s *fakeServer, plan *boxModel) error {
		return s.write("password", plan.Name.ValueString(), func(b *box) { b.Password = plan.Password.ValueString() })
	}
	return framework.Resource[*fakeServer, boxModel, box]{
		Schema: schema.Schema{Attributes: map[string]schema.Attribute{
			"name":    attribute.RequiredString("Name."),
			"shape":   attribute.String("Shape.", "round"),
			"rule":    attribute.OptionalString("The server upper-cases it."),
			"max_age": attribute.Duration("Age."),
			"limit":   attribute.OptionalInt64("The server discards the items beyond it."),
			"items":   schema.Int64Attribute{Computed: true},
		}},
		Key:              []string{"name"},
		Replace:          []string{"shape"},
		ServerNormalized: []string{"rule"},
		Secrets: secret.Set[box]{
			secret.Password(func(b box) secret.Stored { return secret.Stored{Hash: b.Password} }),
		},
		Find: func(_ context.Context, s *fakeServer, model *boxModel) (box, error) {
			return s.find(model.Name.ValueString())
		},
		Flatten: func(_ context.Context, b box, model *boxModel) error {
			model.Name, model.Shape, model.Items = types.StringValue(b.Name), types.StringValue(b.Shape), types.Int64Value(int64(b.Items))
			model.Limit = convert.OptionalInt64(model.Limit, b.Limit, 0)
			model.Rule, model.MaxAge = convert.OptionalString(model.Rule, b.Rule), convert.OptionalDuration(
				model.MaxAge,
				convert.Duration(b.MaxAge),
			)
			return nil
		},
		Create: func(_ context.Context, s *fakeServer, plan *boxModel) error {
			if err := s.write("create", plan.Name.ValueString(), store(plan)); err != nil || plan.Password.IsNull() {
				return err
			}
			return setPassword(s, plan)
		},
		Update: func(_ context.Context, s *fakeServer, prior, plan *boxModel) error {
			if !plan.Password.Equal(prior.Password) {
				if err := setPassword(s, plan); err != nil {
					return err
				}
			}
			if plan.Rule.Equal(prior.Rule) && plan.MaxAge.Equal(prior.MaxAge) && plan.Limit.Equal(prior.Limit) {
				return nil
			}
			return s.write("update", plan.Name.ValueString(), store(plan))
		},
		Delete: func(_ context.Context, s *fakeServer, state *boxModel) error {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			if !s.ignoresDeletes {
				s.deleted = s.boxes[state.Name.ValueString()]
				delete(s.boxes, state.Name.ValueString())
			}
			return nil
		},
		List: func(_ context.Context, s *fakeServer, _ framework.Filter) client.Listing[box] {
			return client.Fetch(func() ([]box, error) {
				s.mutex.Lock()
				defer s.mutex.Unlock()
				return slices.Collect(maps.Values(s.boxes)), nil
			})
		},
		Contents: func(_ context.Context, s *fakeServer, change framework.Change[boxModel]) (framework.Contents, error) {
			found, err := s.count(change.Prior.Name.ValueString())
			return framework.Holding(found, "item", "items"), err
		},
		Discards:  discardedItems,
		Container: func(model *boxModel) string { return model.Name.ValueString() },
	}
}

func discardedItems(_ context.Context, s *fakeServer, change framework.Change[boxModel]) ([]framework.Loss, error) {
	if change.Action != framework.Updating || change.Planned.Limit.IsNull() ||
		change.Planned.Limit.Equal(change.Prior.Limit) {
		return nil, nil
	}
	limit := change.Planned.Limit
	held, err := s.count(change.Prior.Name.ValueString())
	if err != nil || held <= limit.ValueInt64() {
		return nil, err
	}
	return []framework.Loss{{
		Attribute: "limit", What: report.Count(held-limit.ValueInt64(), "item", "items"), Undecided: limit.IsUnknown(),
	}}, nil
}
