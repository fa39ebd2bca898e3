package core

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
	"github.com/datatier/terraform-provider-datatier/names"
)

// stopTimeout is how long the CLI waits for a provider that it has told to stop, before it kills it.
const stopTimeout = 2 * time.Second

// Serve answers the CLI through a layer of package shortcut. When the CLI is done, it
// finishes the deletes that Terraform takes for done and whose create never came.
func (p *Provider) Serve(layer func(shortcut.Provider) tfprotov6.ProviderServer, options ...tf6server.ServeOpt) error {
	err := tf6server.Serve(names.ProviderAddress, func() tfprotov6.ProviderServer { return layer(p) }, options...)

	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var deletes sync.WaitGroup
	for _, servers := range p.servers {
		for _, finish := range servers.Abandoned() {
			deletes.Go(func() { finish(ctx) })
		}
	}
	deletes.Wait()
	return err
}
