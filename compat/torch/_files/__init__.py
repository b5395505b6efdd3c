"""`torch.save` and `torch.load`, in torch's own format."""
