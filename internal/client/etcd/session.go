package etcd

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"sync/atomic"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// session is a login, and the token that all its requests share.
type session struct {
	username string
	password client.PasswordFunc
	token    atomic.Pointer[string]
	// gate is shared by requests about users and roles, and held whole to renew the
	// token: each change to them outdates a JWT, so a renewal would not last otherwise.
	gate *semaphore.Weighted
}

const wholeGate = math.MaxInt64

func newSession(username string, password client.PasswordFunc) *session {
	return &session{username: username, password: password, gate: semaphore.NewWeighted(wholeGate)}
}

// apart returns the same login with a gate of its own.
func (s *session) apart() *session {
	other := newSession(s.username, s.password)
	other.token.Store(s.token.Load())
	return other
}

// logIn gets a token. There is none without a password, or while authentication is off.
func (s *session) logIn(ctx context.Context, route *route) error {
	password, err := s.password(ctx)
	if err != nil || password == "" {
		return err
	}
	var reply pb.AuthenticateResponse
	err = route.send(ctx, pb.Auth_Authenticate_FullMethodName,
		&pb.AuthenticateRequest{Name: s.username, Password: password}, &reply)
	if err != nil && !errors.Is(err, rpctypes.ErrAuthNotEnabled) {
		return err
	}
	s.token.Store(&reply.Token)
	return nil
}

// sign adds the token to a request's context.
func (s *session) sign(ctx context.Context) context.Context {
	if token := s.token.Load(); token != nil && *token != "" {
		return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, *token)
	}
	return ctx
}

// connection is what the generated gRPC clients send their requests through.
type connection struct {
	route   *route
	session *session
}

// Invoke sends a request, and again with a new token if the server turned down
// the old one, in which case it has done nothing.
func (c connection) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	send := func() error { return c.route.send(c.session.sign(ctx), method, request, reply) }

	token := c.session.token.Load()
	var err error
	if strings.HasPrefix(method, "/"+pb.Auth_ServiceDesc.ServiceName+"/") {
		err = c.holding(ctx, 1, send)
	} else {
		err = send()
	}
	if !needsNewToken(err) {
		return err
	}

	return c.holding(ctx, wholeGate, func() error {
		if renewed := c.session.token.Load() != token; renewed {
			if err := send(); !needsNewToken(err) {
				return err
			}
		}
		if err := c.session.logIn(ctx, c.route); err != nil {
			return err
		}
		return send()
	})
}

func (c connection) holding(ctx context.Context, share int64, do func() error) error {
	if err := c.session.gate.Acquire(ctx, share); err != nil {
		return err
	}
	defer c.session.gate.Release(share)
	return do()
}

// NewStream opens a stream with the current token, which a request just before it should have renewed.
func (c connection) NewStream(
	ctx context.Context, description *grpc.StreamDesc, method string, _ ...grpc.CallOption,
) (grpc.ClientStream, error) {
	link, err := c.route.link(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := link.NewStream(c.session.sign(ctx), description, method)
	return stream{opened, func(err error) error { return c.route.judge(ctx, link, err) }}, c.route.judge(ctx, link, err)
}

// stream classifies the errors of the stream that it wraps.
type stream struct {
	grpc.ClientStream
	judge func(error) error
}

func (s stream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if errors.Is(err, io.EOF) {
		return err
	}
	return s.judge(err)
}

// isLong reports whether a request takes as long as the database is large.
func isLong(method string) bool {
	return method == pb.KV_Compact_FullMethodName || method == pb.Maintenance_Defragment_FullMethodName
}
