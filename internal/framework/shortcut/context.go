package shortcut

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// The Plugin Framework keeps each request's context until the process ends, and with it 11 kB of
// loggers. So the requests that come once for each resource get a context that can let go of them.

type freeableContext struct {
	inner atomic.Pointer[context.Context]
}

func freeable(ctx context.Context) (_ context.Context, free func()) {
	ctx, cancel := context.WithCancel(ctx)
	outer := &freeableContext{}
	outer.inner.Store(&ctx)
	return outer, func() {
		cancel()
		ended, end := context.WithCancel(context.Background())
		end()
		outer.inner.Store(&ended)
	}
}

func (c *freeableContext) Deadline() (time.Time, bool) { return (*c.inner.Load()).Deadline() }
func (c *freeableContext) Done() <-chan struct{}       { return (*c.inner.Load()).Done() }
func (c *freeableContext) Err() error                  { return (*c.inner.Load()).Err() }
func (c *freeableContext) Value(key any) any           { return (*c.inner.Load()).Value(key) }

func freeing[Request, Response any](
	ctx context.Context, handle func(context.Context, Request) (Response, error), req Request,
) (Response, error) {
	ctx, free := freeable(ctx)
	defer free()
	return handle(ctx, req)
}

func (s *server) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return freeing(ctx, s.frameworkServer.ValidateResourceConfig, req)
}

func (s *server) UpgradeResourceIdentity(
	ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest,
) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return freeing(ctx, s.frameworkServer.UpgradeResourceIdentity, req)
}

func (s *server) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return freeing(ctx, s.frameworkServer.ApplyResourceChange, req)
}

func (s *server) ImportResourceState(
	ctx context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	return freeing(ctx, s.frameworkServer.ImportResourceState, req)
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return freeing(ctx, s.frameworkServer.ReadDataSource, req)
}
