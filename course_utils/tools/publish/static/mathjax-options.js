// Configure MathJax. Its menu is disabled because its options load MathJax components from the network.
window.MathJax = { options: { enableMenu: false }, svg: { mtextInheritFont: true } };
