// Package s3 holds the types that manage S3-compatible object storage.
package s3

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/s3"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*s3.Client] {
	return framework.Service[*s3.Client]{
		Service: names.S3,
		URLDescription: "The endpoint, as `https://[access key:secret key@]host[:port]`, or with `http://` for no TLS. " +
			"It takes the parameters `region`, `path_style` and `session_token`. " +
			"`username` and `password` are the access key and its secret.",
		Options: map[string]schema.Attribute{
			"region": attribute.OptionalString("The region that requests are signed for and buckets are made in. " +
				"Wins over the URL. Defaults to the one in an Amazon host's name, and else to `\"" + s3.DefaultRegion + "\"`."),
			"path_style": attribute.OptionalBool("Whether the bucket goes in a request's path, and not in its host name. " +
				"Wins over the URL. Defaults to `true`, except for the hosts of Amazon, Google and Alibaba."),
			"session_token": schema.StringAttribute{
				MarkdownDescription: "The token that goes with temporary keys. Wins over the URL.",
				Optional:            true,
				Sensitive:           true,
			},
		},
		NewClient: func(settings client.Settings, block framework.Options) (*s3.Client, error) {
			options := s3.Options{Region: block.String("region"), SessionToken: block.String("session_token")}
			if block.IsSet("path_style") {
				options.PathStyle = new(block.Bool("path_style"))
			}
			return s3.New(settings, options)
		},
		Sweepers: sweepers(),
		Moves:    moves(),
	}
}
