package etcd_test

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	tfetcd "github.com/datatier/terraform-provider-datatier/internal/service/etcd"
)

var suite = acctest.NewSuite(tfetcd.ServicePackage(), etcdsandbox.Service)

func TestMain(m *testing.M) { suite.Main(m) }

const rootPassword = "root, with a comma"

// server is the raw driver. Its methods end the test on an error.
type server struct {
	*clientv3.Client
	t testing.TB
}

// shared returns the server that tests have in common.
func shared(t testing.TB) server {
	t.Helper()
	driver, err := logIn(t, suite.URL(t), nil)
	acctest.Must(t, err)
	return driver
}

// own starts a cluster for one test, and returns a suite that manages it.
func own(t *testing.T, options etcdsandbox.Options) (*acctest.Suite, server, *etcdsandbox.Cluster) {
	t.Helper()
	cluster, err := etcdsandbox.Start(t.Context(), acctest.Sandbox(t), options)
	acctest.Must(t, err)
	return suite.At(cluster.URL), server{cluster.Root, t}, cluster
}

// logIn connects to the one endpoint at address, as its user unless login is given.
func logIn(t testing.TB, address string, login *url.Userinfo) (server, error) {
	t.Helper()
	parsed, err := url.Parse(address)
	acctest.Must(t, err)
	login = cmp.Or(login, parsed.User)
	password, _ := login.Password()
	driver, err := clientv3.New(clientv3.Config{
		Endpoints: []string{parsed.Scheme + "://" + parsed.Host}, Username: login.Username(), Password: password,
		DialTimeout: sandbox.StartTimeout, Logger: zap.NewNop(),
	})
	if err == nil {
		t.Cleanup(func() { _ = driver.Close() })
	}
	return server{driver, t}, err
}

func withLogin(t testing.TB, address, user, password string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	acctest.Must(t, err)
	parsed.User = url.UserPassword(user, password)
	return parsed.String()
}

func newClient(t testing.TB, settings client.Settings) *etcd.Client {
	t.Helper()
	c, err := etcd.New(settings)
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// finder asks the shared server for the resource that an attribute names.
func finder[O any](
	t *testing.T, attribute string, find func(context.Context, *etcd.Client, string) (O, error),
) func(acctest.Attributes) error {
	c := newClient(t, client.NewSettings(suite.URL(t)))
	return func(attributes acctest.Attributes) error {
		_, err := find(context.Background(), c, attributes[attribute])
		return err
	}
}

func (s server) must(_ any, err error) {
	s.t.Helper()
	acctest.Must(s.t, err)
}

func (s server) put(values map[string]string) {
	s.t.Helper()
	for key, value := range values {
		s.must(s.Put(context.Background(), key, value))
	}
}

func (s server) get(prefix string) map[string]*mvccpb.KeyValue {
	s.t.Helper()
	reply, err := s.Get(context.Background(), prefix, clientv3.WithPrefix())
	acctest.Must(s.t, err)
	keys := map[string]*mvccpb.KeyValue{}
	for _, key := range reply.Kvs {
		keys[string(key.Key)] = key
	}
	return keys
}

// values returns the keys under a prefix, named without it.
func (s server) values(prefix string) map[string]string {
	s.t.Helper()
	values := map[string]string{}
	for name, key := range s.get(prefix) {
		values[strings.TrimPrefix(name, prefix)] = string(key.Value)
	}
	return values
}

func (s server) revision() int64 {
	s.t.Helper()
	reply, err := s.Get(context.Background(), "any")
	acctest.Must(s.t, err)
	return reply.Header.Revision
}

func (s server) addRole(name string, permissions ...etcd.Permission) {
	s.t.Helper()
	s.must(s.RoleAdd(context.Background(), name))
	for _, permission := range permissions {
		access, err := clientv3.StrToPermissionType(string(permission.Access))
		acctest.Must(s.t, err)
		s.must(s.RoleGrantPermission(context.Background(), name, permission.Start, permission.End, access))
	}
}

func (s server) addUser(name string, roles ...string) {
	s.t.Helper()
	s.must(s.UserAdd(context.Background(), name, acctest.Password))
	for _, role := range roles {
		s.must(s.UserGrantRole(context.Background(), name, role))
	}
}

// permissions returns a role's, sorted, each as: access "start" "end".
func (s server) permissions(role string) []string {
	s.t.Helper()
	reply, err := s.RoleGet(context.Background(), role)
	acctest.Must(s.t, err)
	var permissions []string
	for _, permission := range reply.Perm {
		permissions = append(permissions, fmt.Sprintf("%s %q %q", permission.PermType, permission.Key, permission.RangeEnd))
	}
	return slices.Sorted(slices.Values(permissions))
}

func (s server) rolesOf(user string) []string {
	s.t.Helper()
	reply, err := s.UserGet(context.Background(), user)
	acctest.Must(s.t, err)
	return reply.Roles
}

func (s server) roles() []string {
	s.t.Helper()
	reply, err := s.RoleList(context.Background())
	acctest.Must(s.t, err)
	return reply.Roles
}

func (s server) users() []string {
	s.t.Helper()
	reply, err := s.UserList(context.Background())
	acctest.Must(s.t, err)
	return reply.Users
}

func (s server) authEnabled() bool {
	s.t.Helper()
	reply, err := s.AuthStatus(context.Background())
	acctest.Must(s.t, err)
	return reply.Enabled
}

func permit(access etcd.Access, start, end string) etcd.Permission {
	return etcd.Permission{Range: etcd.Range{Start: start, End: end}, Access: access}
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

// withPassword gives a value to passwordVariable.
func withPassword(workspace *acctest.Workspace, password string) *acctest.Workspace {
	workspace.Env["TF_VAR_password"] = password
	return workspace
}

const passwordVariable = `
variable "password" {
  type      = string
  ephemeral = true
}
`
