// Package core is the provider's schema and Configure, for any list of services.
// It is apart from that list so that a service's tests build and serve only their own.
package core

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/shortcut"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ provider.ProviderWithActions            = (*Provider)(nil)
	_ provider.ProviderWithEphemeralResources = (*Provider)(nil)
	_ shortcut.Provider                       = (*Provider)(nil)
	_ provider.ProviderWithListResources      = (*Provider)(nil)
)

// Provider serves the types of some services.
type Provider struct {
	version     string
	environment conns.Environment
	services    []*framework.ServicePackage

	mutex   sync.Mutex
	servers []framework.Servers
	data    framework.ProviderData
}

// New returns a provider that takes its variables from environment.
func New(version string, environment conns.Environment, services ...*framework.ServicePackage) *Provider {
	return &Provider{version: version, environment: environment, services: services}
}

// Metadata implements provider.Provider.
func (p *Provider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = names.Provider, p.version
}

// Schema has one repeatable block for each service.
func (p *Provider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages what lives inside data services: " +
			"roles, grants, databases, queues, streams, buckets, indexes, ACLs and keys.",
		Blocks: map[string]schema.Block{},
	}
	for _, service := range p.services {
		resp.Schema.Blocks[service.Name] = service.Block
	}
}

// Configure validates the settings and builds the clients. It dials nothing.
func (p *Provider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config := object.From(req.Config.Raw)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	data := framework.ProviderData{}
	for _, service := range p.services {
		servers, diags := service.Configure(config, p.environment)
		resp.Diagnostics.Append(diags...)
		data[service.Name] = servers
		p.servers = append(p.servers, servers)
	}
	p.data = data
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData = data, data, data
	resp.ListResourceData, resp.ActionData = data, data
}

// Answerer implements shortcut.Provider.
func (p *Provider) Answerer(typeName string) framework.Answerer {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, service := range p.services {
		if answerer := service.Answerers[typeName]; answerer != nil && p.data != nil {
			return answerer(p.data[service.Name])
		}
	}
	return nil
}

// Resources implements provider.Provider.
func (p *Provider) Resources(context.Context) []func() resource.Resource {
	return gather(p, func(s *framework.ServicePackage) []func() resource.Resource { return s.Resources })
}

// ListResources implements provider.ProviderWithListResources.
func (p *Provider) ListResources(context.Context) []func() list.ListResource {
	return gather(p, func(s *framework.ServicePackage) []func() list.ListResource { return s.ListResources })
}

// DataSources implements provider.Provider.
func (p *Provider) DataSources(context.Context) []func() datasource.DataSource {
	return gather(p, func(s *framework.ServicePackage) []func() datasource.DataSource { return s.DataSources })
}

// EphemeralResources implements provider.ProviderWithEphemeralResources.
func (p *Provider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return gather(p, func(s *framework.ServicePackage) []func() ephemeral.EphemeralResource {
		return s.EphemeralResources
	})
}

// Actions implements provider.ProviderWithActions.
func (p *Provider) Actions(context.Context) []func() action.Action {
	return gather(p, func(s *framework.ServicePackage) []func() action.Action { return s.Actions })
}

// Close ends all connections, for a provider that does not end with its process.
func (p *Provider) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, servers := range p.servers {
		servers.Close()
	}
	p.servers = nil
}

func gather[T any](p *Provider, of func(*framework.ServicePackage) []T) []T {
	var all []T
	for _, service := range p.services {
		all = append(all, of(service)...)
	}
	return all
}
