package etcd

import (
	"context"
	"crypto/rand"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SparePrefix starts the name of a spare.
const SparePrefix = "datatier-spare-"

// spare is the administrator that exists while authentication is being turned on.
type spare struct {
	name, password string
	route          *route
}

func newSpare(route *route) spare {
	return spare{name: SparePrefix + strings.ToLower(rand.Text()), password: rand.Text(), route: route}
}

// send logs in first, because the server would take a request without a token for the client certificate's.
func (s spare) send(ctx context.Context, method string, request, reply any) error {
	session := newSession(s.name, func(context.Context) (string, error) { return s.password, nil })
	if err := session.logIn(ctx, s.route); err != nil {
		return err
	}
	return connection{s.route, session}.Invoke(ctx, method, request, reply)
}

func (s spare) enableAuth(ctx context.Context) error {
	return s.send(ctx, pb.Auth_AuthEnable_FullMethodName, &pb.AuthEnableRequest{}, &pb.AuthEnableResponse{})
}

func (s spare) disableAuth(ctx context.Context) error {
	return s.send(ctx, pb.Auth_AuthDisable_FullMethodName, &pb.AuthDisableRequest{}, &pb.AuthDisableResponse{})
}

func (s spare) remove(ctx context.Context) error {
	err := s.send(ctx, pb.Auth_UserDelete_FullMethodName, &pb.AuthUserDeleteRequest{Name: s.name},
		&pb.AuthUserDeleteResponse{})
	// After a delete whose reply was lost, the spare cannot log in.
	return ignore(client.IgnoreNotFound(err), client.ErrAuthentication)
}
