package shortcut

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
)

// GetProviderSchema tells Terraform that each attribute.LongSetAttribute is a set.
func (s *server) GetProviderSchema(
	ctx context.Context, req *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.frameworkServer.GetProviderSchema(ctx, req)
	if err != nil {
		return resp, err
	}
	for _, newResource := range s.provider.Resources(ctx) {
		var (
			named   resource.MetadataResponse
			defined resource.SchemaResponse
		)
		r := newResource()
		r.Metadata(ctx, resource.MetadataRequest{}, &named)
		r.Schema(ctx, resource.SchemaRequest{}, &defined)
		if sent := resp.ResourceSchemas[named.TypeName]; sent != nil {
			declareSets(sent.Block, defined.Schema.Attributes, defined.Schema.Blocks)
		}
	}
	return resp, nil
}

func declareSets(sent *tfprotov6.SchemaBlock, attributes map[string]schema.Attribute, blocks map[string]schema.Block) {
	for _, a := range sent.Attributes {
		if _, ok := attributes[a.Name].(attribute.LongSetAttribute); ok {
			a.Type = tftypes.Set{ElementType: tftypes.String}
		}
	}
	for _, nested := range sent.BlockTypes {
		if block, ok := blocks[nested.TypeName].(schema.ListNestedBlock); ok {
			declareSets(nested.Block, block.NestedObject.Attributes, block.NestedObject.Blocks)
		}
	}
}
