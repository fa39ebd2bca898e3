package mongodb

import (
	"context"
	"errors"
	"io"
	"testing"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestClassify(t *testing.T) {
	failed := func(code int32) error { return mongo.CommandError{Code: code, Message: "failed"} }
	atlas := func(message string) error { return mongo.CommandError{Code: codeAtlas, Message: message} }
	for _, c := range []struct{ err, kind error }{
		{failed(13), client.ErrPermission},
		{failed(18), client.ErrAuthentication},
		{failed(51003), client.ErrAlreadyExists},
		{failed(134), client.ErrBusy},
		{atlas("user is not allowed to do action [find] on [shop.orders]"), client.ErrPermission},
		{atlas("CMD_NOT_ALLOWED: createUser"), client.ErrUnsupported},
		{atlas("you are over your space quota, using 512 MB of 512 MB"), nil},
		{failed(10107), client.ErrBusy},
		{failed(11602), client.ErrUnreachable},
		{failed(12587), ErrIndexBuilding},
		{failed(codeRoleNotFound), nil},
		{failed(codeNamespaceNotFound), nil},
		{mongo.WriteException{WriteConcernError: &mongo.WriteConcernError{Code: 189}}, client.ErrUnreachable},
		{mongo.WriteException{WriteConcernError: &mongo.WriteConcernError{Code: 64}}, nil},
		{mongo.WriteException{WriteErrors: mongo.WriteErrors{{Code: 11000}}}, nil},
		{mongo.CommandError{Labels: []string{"NetworkError"}}, client.ErrUnreachable},
		{topology.ConnectionError{Wrapped: io.EOF}, client.ErrUnreachable},
	} {
		got, ok := errors.AsType[*client.Error](classify(t.Context(), c.err, "shop", "create"))
		if !ok || !errors.Is(got.Kind, c.kind) {
			t.Errorf("%#v: got %#v, want the kind %v", c.err, got, c.kind)
		}
	}
}

func TestOnlyTheCallersCancellationIsFinal(t *testing.T) {
	cancelled := topology.ConnectionError{Wrapped: context.Canceled}
	ctx, cancel := context.WithCancel(t.Context())
	if err := classify(ctx, cancelled, "shop", "create"); !errors.Is(err, client.ErrUnreachable) || errors.Is(err, context.Canceled) {
		t.Errorf("the driver's own cancellation gave %#v, want ErrUnreachable", err)
	}
	cancel()
	if err := classify(ctx, cancelled, "shop", "create"); client.IsTransient(err) || !errors.Is(err, context.Canceled) {
		t.Errorf("the caller's cancellation gave %#v, want it as it is", err)
	}
}

func TestOnlyTheGivenCodesMeanAbsent(t *testing.T) {
	err := classify(t.Context(), mongo.CommandError{Code: codeRoleNotFound}, "shop", "dropRole")
	if !errors.Is(absentIf(err, codeRoleNotFound), client.ErrNotFound) || errors.Is(absentIf(err, codeUserNotFound), client.ErrNotFound) {
		t.Error("a missing role was not told from a missing user")
	}
}
