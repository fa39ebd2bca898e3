package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
)

// @Action("datatier_rabbitmq_purge_queue")
func newPurgeQueueAction() framework.Type[*rabbitmq.Client] {
	var a purgeQueueAction
	return framework.Action[*rabbitmq.Client, purgeQueueActionModel]{
		Verb:   "Purge",
		Object: "Queue",
		Schema: a.schema(),
		Invoke: a.invoke,
	}
}

type purgeQueueAction struct{}

type purgeQueueActionModel struct {
	Vhost types.String `tfsdk:"vhost"`
	Queue types.String `tfsdk:"queue"`
}

func (purgeQueueAction) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Discards a queue's ready messages, for good. Those that a consumer has not acknowledged yet " +
			"stay. It fails if the queue is missing or is a stream.",
		Attributes: map[string]schema.Attribute{
			attrVhost: attribute.OptionalString(optionalVhostDescription, validName()),
			attrQueue: attribute.RequiredString("The queue.", validName()),
		},
	}
}

func (purgeQueueAction) invoke(
	ctx context.Context, c *rabbitmq.Client, config *purgeQueueActionModel, progress *framework.Progress,
) error {
	queue, err := findQueue(ctx, c, vhostOrDefault(config.Vhost), config.Queue.ValueString())
	if err != nil {
		return err
	}
	if queue.Type == rabbitmq.QueueStream {
		return client.Errorf(client.ErrUnsupported, "%q is a stream, which cannot be purged", queue.Name).
			WithRemedy("Limit what it keeps with max-age or max-length-bytes in a policy.")
	}
	progress.Report("Purging queue %q in vhost %q", queue.Name, queue.Vhost)
	if err := c.PurgeQueue(ctx, queue.Vhost, queue.Name); err != nil {
		return err
	}
	progress.Report("Purged the ready messages of queue %q", queue.Name)
	return nil
}
