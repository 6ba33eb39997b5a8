"""The site models: string-kernel SVMs for one kind of site, learnt along a phylogeny."""
